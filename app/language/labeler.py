"""Finds the graph's findings in a report, and whether each is present, uncertain or absent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from app.language.assertion import Status, statuses
from app.language.graph import NORMAL, KnowledgeGraph
from app.language.lexicon import Lexicon
from app.language.phrases import find_phrases
from app.language.sections import aside_sections
from app.language.words import TOKEN, sentence_spans, stem

ReportClass = Literal["disease_free", "disease_specific"]


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    """Both count code points in the whole text."""
    text: str
    finding: str
    group: str | None
    category: str
    status: Status


@dataclass(frozen=True, slots=True)
class LabelledSentence:
    start: int
    end: int
    text: str
    mentions: tuple[Mention, ...]
    label: str
    """The paper's sentence label: its sorted disease-organ pairs, or "normal"."""


class Labeler:
    """Holds no state between calls, so threads may share one."""

    def __init__(self, graph: KnowledgeGraph) -> None:
        self.graph = graph
        self._lexicon = Lexicon(graph)

    def mentions(self, text: str) -> list[Mention]:
        """In the order of the text, and never overlapping."""
        readable = _without_asides(text)
        return [m for start, end in sentence_spans(text) for m in self._read(readable, start, end)]

    def findings(self, text: str) -> frozenset[str]:
        """Those present or uncertain, as named: without their ancestors."""
        return frozenset(m.finding for m in self.mentions(text) if m.status != "absent")

    def sentences(self, text: str) -> list[LabelledSentence]:
        readable = _without_asides(text)
        sentences = []
        for start, end in sentence_spans(text):
            mentions = tuple(self._read(readable, start, end))
            label = _sentence_label(mentions)
            sentences.append(LabelledSentence(start, end, text[start:end], mentions, label))
        return sentences

    def report_class(self, text: str) -> ReportClass:
        return class_of(self.mentions(text))

    def _read(self, text: str, start: int, end: int) -> list[Mention]:
        words = list(map(stem, TOKEN.findall(text, start, end)))
        hits = self._lexicon.scan(words)
        phrases = find_phrases(hits, words)
        if not phrases:
            return []
        tokens = list(TOKEN.finditer(text, start, end))
        mentions = []
        for phrase, status in zip(phrases, statuses(hits, words, phrases), strict=True):
            if status:
                first = tokens[hits[phrase.first][0]].start()
                last = tokens[hits[phrase.last][1] - 1].end()
                f = phrase.finding
                mentions.append(
                    Mention(first, last, text[first:last], f.name, f.group, f.category, status)
                )
        return mentions


def class_of(mentions: Iterable[Mention]) -> ReportClass:
    """The paper's class of the report that has these mentions."""
    stated = any(mention.status != "absent" for mention in mentions)
    return "disease_specific" if stated else "disease_free"


def _without_asides(text: str) -> str:
    """Blanks the history and the indication, so that every other character keeps its place."""
    pieces, done = [], 0
    for start, end in aside_sections(text):
        pieces += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def _sentence_label(mentions: Iterable[Mention]) -> str:
    pairs = {f"{m.finding}-{m.category}" for m in mentions if m.status != "absent"}
    return "-".join(sorted(pairs)) or NORMAL
