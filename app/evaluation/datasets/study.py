"""The one form that every data set is read into."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from app.errors import ChestscribeError

Split = Literal["train", "val", "test"]
Sex = Literal["F", "M"]
Projection = Literal["AP", "PA"]


class DatasetError(ChestscribeError):
    """A data set that cannot be read, or cannot be used as asked."""


@dataclass(frozen=True)
class Study:
    id: str
    patient: str
    split: Split
    frontal: Path | None = None
    lateral: Path | None = None
    findings: str = ""
    impression: str = ""
    mesh_groups: frozenset[str] | None = None
    """The finding groups of the indexers' MeSH codes; None in a set without codes."""
    labels: frozenset[str] | None = None
    """Findings of the graph, in a set that has labels instead of reports."""
    assessed: frozenset[str] | None = None
    """The findings whose absence from `labels` means that they were looked for and not seen."""
    mesh_abnormal: bool | None = None
    """Whether the indexers coded anything at all; None if they did not index the study."""
    other_images: tuple[Path, ...] = ()
    """Repeats of a view, such as a second frontal."""
    sex: Sex | None = None
    age: float | None = None
    projection: Projection | None = None
    source: str = ""
    """Who issued the patient's id. Equal ids from different sources are different people."""
    split_is_drawn: bool = False
    """The set gives no split, so the patient's id decided it."""

    @property
    def images(self) -> tuple[Path, ...]:
        return tuple(path for path in (self.frontal, self.lateral, *self.other_images) if path)

    @property
    def report(self) -> str:
        """Both sections, apart enough that no sentence runs from one into the other."""
        return f"{self.findings}\n\n{self.impression}".strip()


@dataclass(frozen=True)
class Dataset:
    name: str
    studies: tuple[Study, ...]
    missing_images: tuple[str, ...] = ()
    """Files that the set names and does not hold. Their studies stay, without them."""

    def split(self, name: str) -> list[Study]:
        """The studies of "train", "val" or "test", or "all" of them."""
        return [study for study in self.studies if name in (study.split, "all")]
