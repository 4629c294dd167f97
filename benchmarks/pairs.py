"""Real frontal and lateral pictures as `/api/generate` requests, at any size and encoding."""

import io
import secrets
from collections.abc import Sequence

import numpy as np
from PIL import Image
from pydicom import Dataset, FileMetaDataset, uid

from app.imaging.preprocess import Picture

_BOUNDARY = "a-boundary-that-no-radiograph-holds"
CONTENT_TYPE = f"multipart/form-data; boundary={_BOUNDARY}"
_PART_HEAD = f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{{}}"; filename="x"\r\n\r\n'
_STAND_IN_UID = "2.25." + "7" * 30
_DETECTOR_NOISE = 6  # Of 4,096 levels. Without it, an enlarged picture compresses far too well.


def dicom_file(picture: Picture, size: tuple[int, int], syntax: uid.UID) -> bytes:
    """12 bits, `size` being columns and rows."""
    pixels = np.asarray(Image.fromarray(picture).convert("F").resize(size)) * 16
    pixels += np.random.default_rng(0).normal(0, _DETECTOR_NOISE, pixels.shape)
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.DigitalXRayImageStorageForPresentation
    dataset.Modality, dataset.PatientID, dataset.StudyInstanceUID = "DX", "1", _STAND_IN_UID
    dataset.WindowCenter, dataset.WindowWidth = 2048, 4096
    dataset.set_pixel_data(pixels.clip(0, 4095).astype(np.uint16), "MONOCHROME2", 12)
    if syntax.is_compressed:
        dataset.compress(syntax)
    dataset.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def request_body(files: Sequence[bytes]) -> bytes:
    """A new study each time, as the same files again would only be looked up."""
    fresh = f"2.25.1{secrets.randbelow(10**29):029}".encode()
    parts = [
        _PART_HEAD.format(view).encode() + file.replace(_STAND_IN_UID.encode(), fresh, 1) + b"\r\n"
        for view, file in zip(("frontal", "lateral"), files, strict=True)
    ]
    return b"".join([*parts, f"--{_BOUNDARY}--\r\n".encode()])
