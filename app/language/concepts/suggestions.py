"""Recurring phrases that the graph does not know, the likeliest findings first.

Discovery runs on what is left of the reports once the graph's own mentions are cut out. The cut-out
mentions then serve as examples: a phrase ranks high if it is used as they are.
"""

import heapq
import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from app.language.concepts.discovery import Concept, Corpus, locate
from app.language.concepts.filters import STOP_WORDS, without_placeholders
from app.language.concepts.likeness import DESCRIBERS, SEPARATORS, Likeness, Use
from app.language.labeler import Labeler, Mention
from app.language.words import TOKEN, key_of, sentence_spans

_MOST_RANKED = 10_000
"""The commonest phrases. With the sample, it bounds the ranking's time and memory."""
_SAMPLE = 60
"""Occurrences of a phrase that are looked at."""
_MOST_COMPARED = 1000
_EXAMPLES = 3
_MOST_CONTEXT = 150
_CARRIED = DESCRIBERS | {"of", "the", "a", "an", "s"}
"""Dropped from within a phrase. Other stop words, and punctuation, end it."""
_ENDS_RUN = STOP_WORDS | SEPARATORS
_NEARLY_AS_GOOD = 1.0


@dataclass(frozen=True)
class Example:
    """Offsets in one report: of the sentence, and of the phrase in it."""

    report: int
    start: int
    end: int
    phrase_start: int
    phrase_end: int


@dataclass(frozen=True)
class Suggestion:
    text: str
    """As it is most often written, so that the labeler will find it."""
    count: int
    score: float
    examples: list[Example]

    @property
    def words(self) -> int:
        return len(self.text.split())


def suggest(
    reports: Sequence[str],
    labeler: Labeler,
    max_words: int = 4,
    min_count: int = 3,
    most: int = 500,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Suggestion]:
    remains = _Remains(reports, labeler)
    corpus = Corpus(remains.segments(progress))
    anatomy = _anatomy(labeler)
    unknown = (
        (concept, _spread(starts))
        for concept, starts in locate(corpus, max_words, min_count)
        if not anatomy.issuperset(key_of(concept.text))
    )
    found = [
        (concept, [remains.place(start, concept.words) for start in starts])
        for concept, starts in heapq.nlargest(_MOST_RANKED, unknown, lambda pair: pair[0].count)
    ]
    uses = [[remains.use(*place) for place in places] for _, places in found]
    likeness = Likeness(remains.known_uses, uses)
    scored = [
        (likeness.score(concept, its_uses, anatomy), concept, places)
        for (concept, places), its_uses in zip(found, uses, strict=True)
    ]
    scored.sort(key=lambda entry: (-entry[0], entry[1].text))
    suggestions = []
    for score, concept, places in _rewordings_last(_variants_last(scored)):
        wordings = Counter(" ".join(reports[r][a:b].lower().split()) for r, a, b in places)
        text = wordings.most_common(1)[0][0]
        # Known findings are still there where they were history or advice, and so no mention.
        if not labeler.mentions(text):
            examples = _examples(reports, places)
            suggestions.append(Suggestion(text, concept.count, round(score, 2), examples))
        if len(suggestions) == most:
            break
    return suggestions


Place = tuple[int, int, int]
"""A report, and the start and end of a phrase in it."""
Scored = tuple[float, Concept, list[Place]]


class _Remains:
    """The reports' unknown words, and where each of them came from."""

    def __init__(self, reports: Sequence[str], labeler: Labeler) -> None:
        self._reports, self._labeler = reports, labeler
        self._places = array("i")
        self.known_uses: list[Use] = []

    def segments(self, progress: Callable[[int, int], None]) -> Iterator[list[str]]:
        every = len(self._reports) // 10_000 + 1
        for number, report in enumerate(self._reports):
            progress(number, len(self._reports))
            mentions = self._labeler.mentions(report)
            if number % every == 0:
                self.known_uses += [self.use(number, m.start, m.end) for m in mentions]
            yield from self._unknown_runs(number, without_placeholders(_blanked(report, mentions)))

    def _unknown_runs(self, number: int, text: str) -> Iterator[list[str]]:
        for start, end in sentence_spans(text):
            run: list[str] = []
            for token in TOKEN.finditer(text, start, end):
                word = token[0].lower()
                if word in _CARRIED:
                    continue
                if len(word) > 2 and word.isalpha() and word not in _ENDS_RUN:
                    run.append(word)
                    self._places.extend((number, *token.span()))
                elif run:
                    self._places.extend((0, 0, 0))
                    yield run
                    run = []
            if run:
                self._places.extend((0, 0, 0))
                yield run

    def place(self, position: int, words: int) -> Place:
        places = self._places
        return places[3 * position], places[3 * position + 1], places[3 * (position + words) - 1]

    def use(self, report: int, start: int, end: int) -> Use:
        return Use.at(self._reports[report], start, end)


def _blanked(report: str, mentions: Iterable[Mention]) -> str:
    pieces, done = [], 0
    for mention in mentions:
        pieces += [report[done : mention.start], ";".ljust(mention.end - mention.start)]
        done = mention.end
    return "".join([*pieces, report[done:]])


def _anatomy(labeler: Labeler) -> frozenset[str]:
    graph = labeler.graph
    sites = {site for finding in graph.findings.values() for _, site in finding.splits}
    return frozenset(w for site in sites for text in graph.word_sets[site] for w in key_of(text))


def _spread(starts: list[int]) -> list[int]:
    return starts[:: math.ceil(len(starts) / _SAMPLE)]


def _variants_last(scored: list[Scored]) -> list[Scored]:
    """A phrase waits if a part of it is commoner and nearly as good: that part will cover it."""
    by_key: dict[tuple[str, ...], Scored] = {}
    for entry in scored:
        by_key.setdefault(key_of(entry[1].text), entry)

    def is_variant(entry: Scored) -> bool:
        score, concept, _ = entry
        key = key_of(concept.text)
        parts = (by_key.get(key[a:b]) for a in range(len(key)) for b in range(a + 1, len(key) + 1))
        return by_key[key] is not entry or any(
            part[1].count > concept.count and part[0] > score - _NEARLY_AS_GOOD
            for part in parts
            if part
        )

    return sorted(scored, key=is_variant)


def _rewordings_last(scored: list[Scored]) -> Iterator[Scored]:
    """After "tortuous aorta", "tortuosity of the thoracic aorta" can wait."""
    listed: list[set[str]] = []
    waiting = []
    for entry in scored[:_MOST_COMPARED]:
        roots = {word[:6] for word in key_of(entry[1].text)}
        if any(r == roots or (len(r & roots) > 1 and (r < roots or roots < r)) for r in listed):
            waiting.append(entry)
        else:
            listed.append(roots)
            yield entry
    yield from waiting + scored[_MOST_COMPARED:]


def _examples(reports: Sequence[str], places: list[Place]) -> list[Example]:
    examples: dict[str, Example] = {}
    for report, start, end in places[:: math.ceil(len(places) / 12)]:
        origin = max(start - _MOST_CONTEXT, 0)
        near = reports[report][origin : end + _MOST_CONTEXT]
        first, last = next((a, b) for a, b in sentence_spans(near) if origin + b > start)
        example = Example(report, origin + first, max(origin + last, end), start, end)
        examples.setdefault(near[first:last].lower(), example)
    return list(examples.values())[:_EXAMPLES]
