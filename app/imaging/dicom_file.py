"""Opens a DICOM file without trusting the sizes that it declares."""

import zlib
from typing import BinaryIO

from pydicom import Dataset, filereader, uid
from pydicom.tag import BaseTag

from app.imaging.codes import Refusal, RefusalCode
from app.imaging.limits import MEGABYTE, Limits

_PIXEL_DATA = 0x7FE00010
_UNDEFINED_LENGTH = 0xFFFFFFFF
_PREAMBLE_BYTES = 128
# With no preamble a file opens with group 0002 or 0008, in either byte order.
_FIRST_GROUPS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")
_SYNTAX_BY_ENCODING = {
    (True, True): uid.ImplicitVRLittleEndian,
    (False, True): uid.ExplicitVRLittleEndian,
    (False, False): uid.ExplicitVRBigEndian,
}


def is_dicom(file: BinaryIO) -> bool:
    file.seek(0)
    start = file.read(_PREAMBLE_BYTES + 4)
    return start[_PREAMBLE_BYTES:] == b"DICM" or start.startswith(_FIRST_GROUPS)


def read_dataset(file: BinaryIO, limits: Limits, *, pixels: bool) -> tuple[Dataset, bool]:
    """The elements up to the pixel data, or with it, and whether there is any."""
    _check_inflated_size(file, limits)
    has_pixels = False

    def stop_when(tag: BaseTag, _vr: str | None, length: int) -> bool:
        nonlocal has_pixels
        if length != _UNDEFINED_LENGTH and length > limits.file_bytes:
            if has_pixels:
                return True
            raise damaged("its header declares an impossible length")
        if tag == _PIXEL_DATA and not has_pixels:
            has_pixels = True
            return not pixels
        # Whatever trails the pixels is not needed, and is often junk.
        return has_pixels and tag != _PIXEL_DATA

    file.seek(0)
    dataset = filereader.read_partial(file, stop_when, force=True)
    if pixels and has_pixels and "PixelData" not in dataset:
        raise damaged("its pixel data is cut short")
    if not dataset.file_meta.get("TransferSyntaxUID"):
        implicit, little_endian = dataset.original_encoding
        syntax = _SYNTAX_BY_ENCODING[bool(implicit), bool(little_endian)]
        dataset.file_meta.TransferSyntaxUID = syntax
    return dataset, has_pixels


def damaged(cause: str) -> Refusal:
    return Refusal(RefusalCode.DAMAGED_FILE, f"The file is damaged: {cause}. Export it again.")


def _check_inflated_size(file: BinaryIO, limits: Limits) -> None:
    """pydicom inflates a deflated file in one piece, however large that is."""
    file.seek(0)
    filereader.read_preamble(file, force=True)
    meta = filereader.read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    size = 0
    # Deflate expands at most 1,032 times, which bounds each step.
    while not inflater.eof and (chunk := file.read(16_384)):
        size += len(inflater.decompress(chunk))
        if size > limits.file_bytes:
            raise Refusal(
                RefusalCode.FILE_TOO_LARGE,
                f"It inflates to over {limits.file_bytes // MEGABYTE} MB, the limit for one file. "
                "Send a single radiograph.",
            )
