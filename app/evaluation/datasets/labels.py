"""Turns the label names of sets without reports, such as NIH's, into findings of the graph."""

from functools import cache

from app.evaluation.datasets.cells import read_list
from app.evaluation.datasets.study import DatasetError
from app.language.graph import load_graph
from app.language.labeler import Labeler
from app.spreadsheet import column_key

_NOTHING = {"no finding", "no findings", "normal", "none"}
# What NIH means by words that a report would qualify.
_MEANINGS = {"hernia": "hiatal hernia", "infiltration": "infiltrate"}


def read_labels(text: str, place: str) -> frozenset[str]:
    names = [column_key(name).replace("_", " ") for name in read_list(text)]
    if not names:
        raise DatasetError(f'{place} has no label. Write "No Finding" for a normal study.')
    findings: set[str] = set()
    for name in set(names) - _NOTHING:
        if not (meant := _findings_named(name)):
            raise DatasetError(
                f'{place}: the label "{name[:60]}" is not in the knowledge graph. '
                "Use a finding's name or synonym, with | between labels."
            )
        findings |= meant
    return frozenset(findings)


@cache
def _labeler() -> Labeler:
    return Labeler(load_graph())


@cache
def _findings_named(name: str) -> frozenset[str]:
    return frozenset(_labeler().findings(_MEANINGS.get(name, name)))
