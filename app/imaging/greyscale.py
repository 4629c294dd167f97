"""DICOM's greyscale steps (PS3.3 C.11), each on a table with one entry for each stored word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from app.imaging import tags
from app.imaging.raster import Raster

Table = NDArray[np.float64]


@dataclass(frozen=True)
class Tones:
    """Levels, and the two between which they are shown from black to white."""

    levels: Table
    black: float
    white: float

    def shown(self) -> Table:
        """From 0 to 1."""
        return np.clip((self.levels - self.black) / (self.white - self.black), 0, 1)

    def inverted(self) -> "Tones":
        return Tones(-self.levels, -self.white, -self.black)


def padding_words(raster: Raster, dataset: Dataset) -> NDArray[np.bool_]:
    first = tags.number(dataset, "PixelPaddingValue")
    if first is None:
        return np.zeros(len(raster.values), bool)
    last = tags.number(dataset, "PixelPaddingRangeLimit")
    ends = [first, first if last is None else last]
    # Writers mix up US and SS here.
    low, high = sorted(_as_16_bits(end, raster.signed) for end in ends)
    padding = (raster.values >= low) & (raster.values <= high)
    if not padding.any():
        padding[int(first) % len(padding)] = True  # A value that sets the unused bits.
    return padding


def modality_levels(raster: Raster, dataset: Dataset) -> Table:
    if lut := _first_lut(dataset, "ModalityLUTSequence", raster.signed):
        return lut.apply(raster.values.astype(np.float64))
    slope = tags.number(dataset, "RescaleSlope") or 1.0
    return raster.values * slope + (tags.number(dataset, "RescaleIntercept") or 0.0)


def tagged_tones(levels: Table, dataset: Dataset) -> Tones | None:
    """The first VOI LUT or else the first window. Any others are alternatives."""
    if lut := _first_lut(dataset, "VOILUTSequence", signed=bool(levels.min() < 0)):
        # By the values, as some units declare 16 bits for a table of 12.
        return Tones(lut.apply(levels), 0, 2 ** int(lut.entries.max()).bit_length() - 1)
    center, width = tags.number(dataset, "WindowCenter"), tags.number(dataset, "WindowWidth")
    if center is None or width is None or width <= 0:
        return None
    function = tags.text(dataset, "VOILUTFunction").upper()
    if function == "SIGMOID":
        return Tones((1 + np.tanh(2 * (levels - center) / width)) / 2, 0, 1)
    if function != "LINEAR_EXACT" and width > 1:
        center, width = center - 0.5, width - 1
    return Tones(levels, center - width / 2, center + width / 2)


def tones_from_range(
    raster: Raster, levels: Table, occurs: NDArray[np.bool_], sample: Table
) -> Tones:
    """For a picture with no usable window. `occurs` marks the words that are in it."""
    if raster.bits > 8:
        # Without far outliers, such as burned-in text.
        low, high = np.percentile(sample, (2, 98), method="nearest")
        occurs = occurs & (levels >= 2 * low - high) & (levels <= 2 * high - low)
    least, most = int(raster.values[occurs].min()), int(raster.values[occurs].max())
    # A picture that fills some bit depth was made for a screen, and stays the same as its PNG.
    bits = max(8, max(most, -1 - least).bit_length() + (least < 0))
    if bits == 8 or most - least >= 2 ** (bits - 1):
        least = -(2 ** (bits - 1)) if least < 0 else 0
        most = least + 2**bits - 1
    in_range = levels[(raster.values >= least) & (raster.values <= most)]
    black, white = float(in_range.min()), float(in_range.max())
    return Tones(levels, black, white if white > black else black + 1)


def is_inverse(dataset: Dataset) -> bool:
    """Both tags describe the same, single inversion."""
    return (
        tags.text(dataset, "PhotometricInterpretation") == "MONOCHROME1"
        or tags.text(dataset, "PresentationLUTShape") == "INVERSE"
    )


@dataclass(frozen=True)
class _Lut:
    first_mapped: int
    entries: Table

    def apply(self, levels: Table) -> Table:
        index = np.clip(np.rint(levels) - self.first_mapped, 0, len(self.entries) - 1)
        return np.asarray(self.entries[index.astype(np.intp)])


def _first_lut(dataset: Dataset, keyword: str, signed: bool) -> _Lut | None:
    for item in tags.items(dataset, keyword):
        descriptor = tags.numbers(item, "LUTDescriptor")
        if len(descriptor) != 3 or not (data := item.get("LUTData")):
            continue
        count = int(descriptor[0]) % 2**16 or 2**16
        if isinstance(data, bytes):
            word = ">u2" if dataset.original_encoding[1] is False else "<u2"
            data = np.frombuffer(data, "u1" if len(data) <= count + 1 else word)
        entries = np.array(data, np.float64, ndmin=1)[:count] % 2**16
        if np.ptp(entries) > 0:
            first = descriptor[1]
            return _Lut(_as_16_bits(first, signed or first < 0), entries)
    return None


def _as_16_bits(value: float, signed: bool) -> int:
    word = int(value) % 2**16
    return word - 2**16 if signed and word >= 2**15 else word
