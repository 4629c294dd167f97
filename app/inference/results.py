"""What the pipeline says about a picture and about a study."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from app.language.labeler import Mention

View = Literal["frontal", "lateral"]
Route = Literal["disease_free", "disease_specific"]


@dataclass(frozen=True)
class Inspection:
    """One picture as the classifier sees it, once it is upright and positive."""

    is_chest: bool
    view: View
    view_probability: float
    quarter_turns: int
    """How many counter-clockwise turns (`numpy.rot90`) made it upright."""
    was_negative: bool
    looks_mirrored: bool
    """Only ever true of a frontal. The picture is not flipped, as dextrocardia is real."""
    logits: NDArray[np.float32]
    """Uncalibrated evidence: for "abnormal", and then for each finding."""
    heat_maps: NDArray[np.float32]
    features: NDArray[np.float32]


@dataclass(frozen=True)
class ScoredFinding:
    finding: str
    group: str | None
    probability: float
    threshold: float
    flagged: bool


@dataclass(frozen=True)
class Draft:
    route: Route
    abnormal_probability: float
    findings_text: str
    impression_text: str
    findings_mentions: list[Mention]
    impression_mentions: list[Mention]
    findings: list[ScoredFinding]
    """Everything that the classifier scores, flagged or not, likeliest first."""
    not_assessed: list[str]
    heat_maps: dict[str, dict[View, NDArray[np.float32]]]
    """For each scored finding and view, a coarse grid from 0 to 1 over the upright picture."""
    generate_ms: float
