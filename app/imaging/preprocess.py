"""Turns a rendered radiograph into the classifier's input, the same in training and serving."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

PICTURE_SIZE = 256
PREPROCESSING: dict[str, int | str] = {
    "size": PICTURE_SIZE,
    "resize": "squash, Lanczos",
    "contrast": "standardised centre",
}
"""What a bundle records about its inputs. Change it with any change to this module's results."""

# Averaging blocks down to this many pixels first is four times as fast, and does not show.
_KEPT_BEFORE_LANCZOS = 3 * PICTURE_SIZE

Picture = NDArray[np.uint8]
"""A square grey picture of `PICTURE_SIZE`, bone bright."""


def squash(image: Image.Image) -> Picture:
    """Resize without keeping the aspect ratio, as the training pictures were."""
    across, down = (max(side // _KEPT_BEFORE_LANCZOS, 1) for side in image.size)
    # In floats, as rounding between the two passes would make a turned picture come out different.
    reduced = image.convert("L").reduce((across, down)).convert("F")
    box = (0, 0, image.width / across, image.height / down)
    resized = reduced.resize((PICTURE_SIZE, PICTURE_SIZE), Image.Resampling.LANCZOS, box)
    picture: Picture = np.rint(np.asarray(resized)).clip(0, 255).astype(np.uint8)
    return picture


def normalise(pictures: Sequence[Picture]) -> NDArray[np.float32]:
    """Give each picture's centre zero mean and unit spread, so a vendor's look is not a finding.

    The edges are left out of the estimate because collimation and labels differ by site.
    """
    batch = np.stack(pictures).astype(np.float32)[:, None]
    margin = PICTURE_SIZE // 8
    centre = batch[..., margin:-margin, margin:-margin]
    batch -= centre.mean(axis=(2, 3), keepdims=True)
    batch /= np.maximum(centre.std(axis=(2, 3), keepdims=True), 1.0)
    return batch
