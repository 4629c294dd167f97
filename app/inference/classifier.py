"""Runs the classifier: what each picture is, which way up, and the evidence for each finding."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.imaging.preprocess import Picture, normalise
from app.inference.manifest import PictureChecks
from app.inference.results import Inspection
from app.inference.sessions import Session

KINDS = FRONTAL, LATERAL, OTHER = range(3)
# Mirrored chests are rare, so it takes strong evidence to be right more often than wrong.
_MIRRORED_PROBABILITY = 0.95
# Larger batches gain nothing on a CPU, and the runtime never returns the memory that they took.
_BATCH = {"cpu": 4, "cuda": 64}


class Classifier:
    def __init__(self, session: Session, checks: PictureChecks) -> None:
        self._session = session
        self._checks = checks

    def inspect(self, pictures: Sequence[Picture]) -> list[Inspection]:
        """One pass for each picture, and a second only for one that had to be corrected."""
        first_looks = self._look(pictures)
        return [self._corrected(*pair) for pair in zip(pictures, first_looks, strict=True)]

    def _corrected(self, picture: Picture, first: Inspection) -> Inspection:
        if not first.is_chest or _is_upright_positive(first):
            return first
        picture = np.rot90(picture, first.quarter_turns)
        [second] = self._look([255 - picture if first.was_negative else picture])
        return replace(
            second,
            is_chest=second.is_chest and _is_upright_positive(second),
            quarter_turns=first.quarter_turns,
            was_negative=first.was_negative,
        )

    def _look(self, pictures: Sequence[Picture]) -> list[Inspection]:
        inspections = []
        size = _BATCH[self._session.device]
        for start in range(0, len(pictures), size):
            batch = normalise(pictures[start : start + size])
            outputs = self._session.run({"pictures": batch})
            for row in range(len(batch)):
                seen = {name: values[row].copy() for name, values in outputs.items()}
                inspections.append(self._inspection(seen))
        return inspections

    def _inspection(self, seen: dict[str, Any]) -> Inspection:
        frontal, lateral = float(seen["kind"][FRONTAL]), float(seen["kind"][LATERAL])
        turns, negative = int(seen["turns"].argmax()), bool(seen["negative"] > 0.5)
        # The distance is from upright positive chests, so it waits for any correction.
        familiar = bool(turns or negative or seen["distance"] <= self._checks.greatest_distance)
        return Inspection(
            is_chest=familiar and frontal + lateral >= self._checks.least_chest_probability,
            view="frontal" if frontal >= lateral else "lateral",
            view_probability=max(frontal, lateral) / max(frontal + lateral, 1e-30),
            quarter_turns=turns,
            was_negative=negative,
            looks_mirrored=frontal >= lateral and bool(seen["mirrored"] > _MIRRORED_PROBABILITY),
            logits=seen["logits"],
            heat_maps=seen["heat_maps"],
            features=seen["features"],
        )


def _is_upright_positive(inspection: Inspection) -> bool:
    return not inspection.quarter_turns and not inspection.was_negative
