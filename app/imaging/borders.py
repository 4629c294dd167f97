"""Finds the part of a picture that is neither padding nor behind a shutter (PS3.3 C.7.6.11)."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydicom import Dataset

from app.imaging import tags

Mask = NDArray[np.bool_]

_EDGES = ("LeftVertical", "UpperHorizontal", "RightVertical", "LowerHorizontal")


def shutter_opening(dataset: Dataset, shape: tuple[int, ...]) -> Mask | None:
    """What all the shutters leave open. One that is incomplete or shut tight is ignored."""
    opening = None
    for kind in set(tags.text(dataset, "ShutterShape").upper().split("\\")):
        hole = _hole(kind.strip(), dataset, shape)
        if hole is not None and hole.any():
            opening = hole if opening is None else opening & hole
    return opening


def bounds(visible: Mask) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(visible.any(axis=1)), np.flatnonzero(visible.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def _hole(kind: str, dataset: Dataset, shape: tuple[int, ...]) -> Mask | None:
    # DICOM counts from one, and gives a point's row before its column.
    if kind == "RECTANGULAR":
        edges = [at - 1 for edge in _EDGES for at in tags.numbers(dataset, f"Shutter{edge}Edge")]
        if len(edges) != 4:
            return None
        left, top, right, bottom = (max(int(edge), 0) for edge in edges)
        hole = np.zeros(shape, bool)
        if right > left and bottom > top:
            hole[top : bottom + 1, left : right + 1] = True
        return hole
    if kind == "CIRCULAR":
        center = tags.numbers(dataset, "CenterOfCircularShutter")
        radius = tags.number(dataset, "RadiusOfCircularShutter")
        if len(center) != 2 or not radius:
            return None
        rows, columns = np.ogrid[1 : shape[0] + 1, 1 : shape[1] + 1]
        return np.asarray((columns - center[1]) ** 2 <= radius**2 - (rows - center[0]) ** 2)
    if kind == "POLYGONAL":
        points = [at - 1 for at in tags.numbers(dataset, "VerticesOfThePolygonalShutter")]
        if len(points) < 6 or len(points) % 2:
            return None
        canvas = Image.new("1", (shape[1], shape[0]))
        ImageDraw.Draw(canvas).polygon(points[::-1], fill=1)
        return np.asarray(canvas.convert("L")) > 0
    return None
