"""Scores machine drafts against the reports that radiologists signed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.evaluation.metrics import Agreement, Cell, cell_of, diverse_sensitivity, dor_is_corrected
from app.evaluation.results import Figures
from app.language.graph import KnowledgeGraph


class Outcome(NamedTuple):
    """What became of a draft. Many share one, so they are counted rather than listed."""

    named: frozenset[str]
    """The draft's findings, at any level of the hierarchy."""
    drafted: frozenset[str]
    signed: frozenset[str]
    """Both as `disease_types`."""
    unchanged: bool


@dataclass(frozen=True)
class FindingAgreement:
    finding: str
    kept: int
    added: int
    removed: int

    @property
    def agreement(self) -> float:
        """The F1 of the drafts against the signed reports."""
        return 2 * self.kept / (2 * self.kept + self.added + self.removed)


@dataclass(frozen=True)
class SignedAgreement:
    figures: Figures
    unchanged_share: float
    findings: list[FindingAgreement]
    """The most often named first."""


def compare_with_signed(graph: KnowledgeGraph, outcomes: Mapping[Outcome, int]) -> SignedAgreement:
    signed = [outcome.signed for outcome in outcomes]
    drafted = [outcome.drafted for outcome in outcomes]
    counts = list(outcomes.values())
    scores = Agreement(signed, drafted).scores(np.array([counts], dtype=float))
    named = frozenset().union(*(outcome.named for outcome in outcomes))
    scores |= diverse_sensitivity(
        scores["sensitivity"], np.array([len(named)]), len(graph.findings)
    )

    cells = Counter[Cell]()
    kept, added, removed = Counter[str](), Counter[str](), Counter[str]()
    for in_report, in_draft, count in zip(signed, drafted, counts, strict=True):
        cells[cell_of(in_report, in_draft)] += count
        for name in in_report | in_draft:
            tally = added if name not in in_draft else kept if name in in_report else removed
            tally[name] += count
    return SignedAgreement(
        Figures(
            studies=sum(counts),
            dor_corrected=dor_is_corrected(cells),
            **{name: values[0] for name, values in scores.items()},
        ),
        sum(count for outcome, count in outcomes.items() if outcome.unchanged) / sum(counts),
        [
            FindingAgreement(name, kept[name], added[name], removed[name])
            for name, _ in (kept + added + removed).most_common()
        ],
    )
