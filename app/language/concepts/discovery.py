"""The n-gram algorithm: frequent phrases, longest first, each word used once.

Candidates of one length may overlap. They take turns: the most frequent first, then the one that
stands nearest the start of its segments, then alphabetically. Each claims its occurrences that are
still whole, left to right, and is accepted if it gets the minimum count. None of this depends on
the order of the reports.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from app.language.concepts.filters import segments

MOST_WORDS = 10
Ids = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Concept:
    text: str
    words: int
    count: int


class Corpus:
    """Segments as one array of word numbers, with a 0 after each."""

    def __init__(self, runs: Iterable[list[str]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count(1).__next__)
        tokens = array("i")
        for words in runs:
            tokens.extend(map(numbers.__getitem__, words))
            tokens.append(0)
        self.words = ["", *numbers]
        self.tokens: Ids = np.frombuffer(tokens, np.int32)

    @classmethod
    def of(cls, reports: Iterable[str]) -> "Corpus":
        return cls(words for report in reports for words in segments(report))

    def text_at(self, start: int, length: int) -> str:
        return " ".join(map(self.words.__getitem__, self.tokens[start : start + length].tolist()))


def discover(corpus: Corpus, max_words: int = 4, min_count: int = 3) -> list[Concept]:
    """Longest first, then the most frequent."""
    concepts = [concept for concept, _ in locate(corpus, max_words, min_count)]
    return sorted(concepts, key=lambda concept: (-concept.words, -concept.count, concept.text))


def locate(corpus: Corpus, max_words: int, min_count: int) -> Iterator[tuple[Concept, list[int]]]:
    """Each concept, with the places in `corpus.tokens` where it starts."""
    tokens = corpus.tokens
    taken = bytearray((tokens == 0).tobytes())
    offsets = _offsets_in_segment(tokens)
    grams = _number_grams(tokens, max_words, min_count)
    for length in range(len(grams), 0, -1):
        ids = grams.pop()
        whole = ids > 0
        for shift in range(length):
            whole &= ~np.frombuffer(taken, np.bool_)[shift : shift + len(ids)]
        claim = b"\1" * length
        for text, starts in _candidates(corpus, ids, whole, offsets, length, min_count):
            kept, end = [], 0
            for start in starts.tolist():
                # Whatever this pass has taken is as long as the candidate, so it covers an end.
                if start >= end and not (taken[start] or taken[start + length - 1]):
                    kept.append(start)
                    end = start + length
            if len(kept) >= min_count:
                for start in kept:
                    taken[start : start + length] = claim
                yield Concept(text, length, len(kept)), kept


def _offsets_in_segment(tokens: Ids) -> Ids:
    places = np.arange(len(tokens), dtype=np.int32)
    last_gap = np.maximum.accumulate(np.where(tokens == 0, places, -1))
    return (places - last_gap).astype(np.int32, copy=False)


def _number_grams(tokens: Ids, max_words: int, min_count: int) -> list[Ids]:
    """For each length, the number of the n-gram that starts at each place, or 0 if it is rare."""
    grams = [np.where(np.bincount(tokens, minlength=1)[tokens] >= min_count, tokens, 0)]
    for length in range(2, max_words + 1):
        shorter = grams[-1]
        # An n-gram is frequent only if both of the (n-1)-grams in it are.
        starts = np.flatnonzero((shorter[:-1] > 0) & (shorter[1:] > 0))
        if not len(starts):
            break
        keys = shorter[starts].astype(np.int64) << 32 | tokens[starts + length - 1]
        _, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
        ids = np.zeros(len(shorter) - 1, np.int32)
        ids[starts] = np.where(counts[numbers] >= min_count, numbers + 1, 0)
        grams.append(ids)
    return grams


def _candidates(
    corpus: Corpus, ids: Ids, whole: NDArray[np.bool_], offsets: Ids, length: int, min_count: int
) -> Iterator[tuple[str, NDArray[np.intp]]]:
    """The frequent n-grams and their places, in the order in which they take turns."""
    starts = np.flatnonzero(whole)
    numbers = ids[starts]
    counts = np.bincount(numbers)
    lateness = np.bincount(numbers, weights=offsets[starts])
    starts = starts[np.argsort(numbers, kind="stable")]
    frequent = np.flatnonzero(counts >= min_count)
    firsts = (np.cumsum(counts) - counts)[frequent]
    texts = (corpus.text_at(start, length) for start in starts[firsts].tolist())
    turns = zip(
        (-counts[frequent]).tolist(),
        lateness[frequent].tolist(),
        texts,
        firsts.tolist(),
        strict=True,
    )
    for negative_count, _, text, first in sorted(turns):
        yield text, starts[first : first - negative_count]
