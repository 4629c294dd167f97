"""Damages good files as disks, networks and careless writers do.

For a longer run than the test's: `python -m tests.imaging.damage 20000`.
"""

import random
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from pydicom import uid

from app.imaging.codes import Refusal
from app.imaging.decoders import Decoders
from app.imaging.limits import MEGABYTE, Limits
from app.imaging.pictures import Correction
from app.imaging.uploads import Upload, unpack
from tests.dicom_builder import chest_dicom, chest_picture, exported, zipped

LIMITS = Limits(decoder_memory_bytes=768 * MEGABYTE, decode_seconds=20)

_SIZE_ELEMENTS = (0x0002, 0x0010, 0x0011, 0x0100, 0x0101, 0x0102, 0x0103)


def good_files(folder):
    grey = chest_picture(232, 228)
    deep = {"pixels": grey.astype(np.uint16) * 16, "bits": 12, "PixelPaddingValue": 4095}
    deep |= {"WindowCenter": 2048, "WindowWidth": 4096, "RescaleSlope": 1, "PatientAge": "050Y"}
    syntaxes = (
        *(uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian),
        *(uid.DeflatedExplicitVRLittleEndian, uid.RLELossless),
        *(uid.JPEGLSLossless, uid.JPEG2000Lossless),
    )
    same = {"SOPInstanceUID": "1.2.3", "SeriesInstanceUID": "1.2.4"}
    files = [chest_dicom(syntax=syntax, **deep, **same) for syntax in syntaxes]
    (folder / "plain").write_bytes(files[0])
    for process in ("+e1", "+ee", "+eb"):
        subprocess.run(["dcmcjpeg", process, folder / "plain", folder / "jpeg"], check=True)
        files.append((folder / "jpeg").read_bytes())
    return [*files, exported(grey), exported(grey, "JPEG"), zipped({"a": files[0], "b": files[5]})]


def damage(file, chance):
    damaged = bytearray(file)
    kind = chance.choice(["cut", "flip", "flip header", "lie"])
    if kind == "cut":
        return file[: chance.randrange(chance.choice([1200, len(file)]))]
    if kind == "lie":
        at = file.find(struct.pack("<HH", 0x0028, chance.choice(_SIZE_ELEMENTS)))
        at = at + 8 if at > 0 and chance.random() < 0.6 else chance.randrange(1200)
        damaged[at : at + 2] = struct.pack("<H", chance.choice([0, 1, 3, 17, 300, 7000, 65535]))
        return bytes(damaged)
    for _ in range(chance.choice([1, 2, 8])):
        at = chance.randrange(1200 if kind == "flip header" else len(file))
        damaged[at] ^= 1 << chance.randrange(8)
    return bytes(damaged)


def outcomes(decoders, files, count, seed):
    """How often each refusal came. Anything but a picture or a refusal is raised."""
    chance = random.Random(seed)
    seen = Counter()
    for _ in range(count):
        upload = Upload("damaged", damage(chance.choice(files), chance))
        for member in unpack([upload], decoders.limits):
            try:
                if isinstance(member, Refusal):
                    raise member
                assert decoders.radiograph(member).picture.shape == (256, 256)
                assert decoders.viewer_image(member, Correction()).window_width > 0
                seen["read"] += 1
            except Refusal as refusal:
                assert refusal.file.startswith("damaged")
                seen[refusal.code.value] += 1
    return seen


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Decoders(LIMITS, processes=1) as decoders:
        print(outcomes(decoders, good_files(Path(folder)), count=int(sys.argv[1]), seed=1))
