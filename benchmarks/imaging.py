"""Times the decoding of a full-size pair, against pydicom's bare decode of one of its files."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pydicom
from PIL import Image
from pydicom import uid
from pydicom.pixels.utils import pixel_array

from app.imaging.decoders import Decoders
from app.imaging.dicom_pixels import DECODER_PLUGINS
from app.imaging.pictures import Correction, Radiograph
from app.imaging.uploads import Upload

ROWS, COLUMNS = 2828, 2320
SYNTAXES = (uid.ExplicitVRLittleEndian, uid.RLELossless, uid.JPEGLSLossless, uid.JPEG2000Lossless)


def write_full_size(path: Path, syntax: uid.UID) -> Path:
    """pydicom-data's chest, enlarged and stored in 12 bits."""
    dataset = pydicom.dcmread(str(files("data_store") / "data" / "RG1_UNCR.dcm"))
    enlarged = Image.fromarray(dataset.pixel_array).resize((COLUMNS, ROWS))
    dataset.set_pixel_data(np.asarray(enlarged) >> 3, "MONOCHROME1", 12)
    dataset.WindowCenter, dataset.WindowWidth = 1875, 3750
    if syntax.is_compressed:
        dataset.compress(syntax)
    dataset.save_as(path)
    return path


def median_ms(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


def bare_decode(path: Path | BinaryIO) -> object:
    """With the codec that the product uses, as pydicom's first choice is not the fastest."""
    dataset = pydicom.dcmread(path)
    return pixel_array(
        dataset, decoding_plugin=DECODER_PLUGINS[dataset.file_meta.TransferSyntaxUID]
    )


def read_pair(decoders: Decoders, pair: list[Upload]) -> None:
    list(decoders.each(decoders.header, pair))
    for _, result in decoders.each(decoders.radiograph, pair):
        if not isinstance(result, Radiograph):
            raise result


def main() -> None:
    print(f"{COLUMNS} x {ROWS}, 12 bits. Medians in ms.")
    print(f"{'':28}{'bare, one':>10}{'pair':>8}{'ratio':>7}{'viewer':>8}")
    with tempfile.TemporaryDirectory() as folder, Decoders() as decoders:
        for syntax in SYNTAXES:
            path = write_full_size(Path(folder) / "chest.dcm", syntax)
            pair = [Upload("frontal", path), Upload("lateral", path)]
            runs = 3 if syntax.is_compressed else 15
            bare = median_ms(partial(bare_decode, path), runs)
            both = median_ms(partial(read_pair, decoders, pair), runs)
            viewer = median_ms(partial(decoders.viewer_image, pair[0], Correction()), runs)
            print(f"{syntax.keyword:28}{bare:10.0f}{both:8.0f}{both / bare:7.2f}{viewer:8.0f}")


if __name__ == "__main__":
    main()
