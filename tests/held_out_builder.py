"""A small held-out set of real pictures, and another system's reports for it."""

import numpy as np
from PIL import Image

from app.spreadsheet import write_table
from tests.dicom_builder import chest_dicom, chest_picture

REPORTS = {
    "hit": ("The heart is enlarged.", "Cardiomegaly."),
    "wrong": ("Left pneumothorax. <b>Urgent</b>", "There is scoliosis."),
    "miss": ("Small pleural effusion.", "No pleural effusion."),
    "alarm": ("The lungs are clear.", "Possible pneumonia."),
    "clear": ("No acute disease.", "The lungs are clear."),
}
"""Reference and prediction, by the id of the study, which is also the cell that they fall in."""

PREDICTIONS = write_table(["id", "prediction"], [(cell, two[1]) for cell, two in REPORTS.items()])


def write_held_out_set(folder, more_rows=()):
    folder.mkdir()
    rows = []
    for margin, (name, (report, _)) in enumerate(REPORTS.items()):
        pixels = np.ascontiguousarray(chest_picture()[margin:, margin:])
        file = folder / f"{name}.{'png' if margin % 2 else 'dcm'}"
        if margin % 2:
            Image.fromarray(pixels).save(file)
        else:
            file.write_bytes(chest_dicom(pixels=pixels))
        rows.append((name, file.name, report, "test"))
    header = ["study", "images", "report", "split"]
    (folder / "studies.csv").write_bytes(write_table(header, [*rows, *more_rows]))
    return folder
