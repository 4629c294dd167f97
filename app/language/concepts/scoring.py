"""The paper's score of a concept list on a report, and its comparison of two lists."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from statistics import fmean

from app.language.concepts.discovery import Corpus, discover
from app.language.concepts.filters import segments
from app.language.concepts.vocabulary import Key, concept_key
from app.language.words import stem

TIE = 10
GRID = tuple(product((3, 4, 5), (3, 5, 10)))
"""Table 1's settings: the most words and the least count."""

Report = Sequence[Key]


@dataclass(frozen=True)
class Comparison:
    max_words: int
    min_count: int
    concepts: int
    wins: int
    """Reports on which the discovered list scores over 10 more than the control."""
    ties: int
    losses: int
    mean_score: float
    control_mean_score: float


def scores(reports: Iterable[str], concepts: Iterable[str]) -> list[int]:
    """For each report, the sum over its concepts of occurrences x words x K."""
    return _scores(_prepare(reports), set(map(concept_key, concepts)))


def tally(ours: Sequence[int], control: Sequence[int]) -> tuple[int, int, int]:
    """Wins, ties and losses, report by report."""
    differences = [a - b for a, b in zip(ours, control, strict=True)]
    wins, losses = sum(d > TIE for d in differences), sum(d < -TIE for d in differences)
    return wins, len(differences) - wins - losses, losses


def compare(
    reports: Sequence[str],
    control: Collection[Key],
    settings: Iterable[tuple[int, int]],
    valid: Collection[Key] | None = None,
) -> list[Comparison]:
    """Discovery at each setting against a control. Given `valid`, only those count."""

    def counted(keys: Iterable[Key]) -> set[Key]:
        return {key for key in keys if valid is None or key in valid}

    corpus, prepared = Corpus.of(reports), _prepare(reports)
    theirs = _scores(prepared, counted(control))
    rows = []
    for max_words, min_count in settings:
        found = (concept_key(c.text) for c in discover(corpus, max_words, min_count))
        keys = counted(found)
        ours = _scores(prepared, keys)
        means = round(fmean(ours), 1), round(fmean(theirs), 1)
        rows.append(Comparison(max_words, min_count, len(keys), *tally(ours, theirs), *means))
    return rows


def _prepare(reports: Iterable[str]) -> list[Report]:
    return [[tuple(map(stem, words)) for words in segments(report)] for report in reports]


def _scores(reports: Iterable[Report], keys: Collection[Key]) -> list[int]:
    lengths = sorted({len(key) for key in keys} - {0}, reverse=True)

    @cache
    def score(words: Key) -> int:
        counted, total = bytearray(len(words)), 0
        for length in lengths:
            for start in range(len(words) - length + 1):
                end = start + length
                if not (counted[start] or counted[end - 1]) and words[start:end] in keys:
                    counted[start:end] = b"\1" * length
                    total += length * (1 if length == 1 else 2)
        return total

    return [sum(map(score, report)) for report in reports]
