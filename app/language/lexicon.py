"""Finds the graph's wordings and the cues in a sentence, longest first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.language.cues import CUES, Cue
from app.language.graph import Finding, GraphError, KnowledgeGraph
from app.language.words import expand, key_of

_LONGEST_TERM = 80
_TERM = re.compile(r"[^\W_]+(?:[ '/-][^\W_]+){0,7}")


@dataclass(slots=True)
class Entry:
    """What a run of words can mean. It is also a node of the tree of all runs."""

    longer: dict[str, "Entry"] = field(default_factory=dict)
    known: bool = False
    cue: Cue = Cue.NONE
    finding: Finding | None = None
    """What it names alone."""
    by_site: dict[str, Finding] = field(default_factory=dict)
    """What it names as the head of a split phrase, by the word set of the other half."""
    sites: tuple[str, ...] = ()


Hit = tuple[int, int, Entry]
"""First word, the word after the last, and their meaning."""


class Lexicon:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self._root = Entry()
        for cue, patterns in CUES.items():
            for wording in expand(patterns):
                self._add(wording).cue = cue
        for finding in graph.findings.values():
            for wording in finding.synonyms:
                entry = self._add(wording)
                entry.finding, entry.cue = finding, Cue.NONE
            for head, site in finding.splits:
                for wording in graph.word_sets[head]:
                    self._add(wording).by_site[site] = finding
                for wording in graph.word_sets[site]:
                    entry = self._add(wording)
                    if site not in entry.sites:
                        entry.sites += (site,)

    def _add(self, wording: str) -> Entry:
        entry = self._root
        for word in key_of(wording):
            if word not in entry.longer:
                entry.longer[word] = Entry()
            entry = entry.longer[word]
        entry.known = True
        return entry

    def scan(self, words: Sequence[str]) -> list[Hit]:
        """The known runs among stemmed words, left to right and without overlap."""
        hits: list[Hit] = []
        count, done = len(words), 0
        for first, entry in enumerate(map(self._root.longer.get, words)):
            if entry is None or first < done:
                continue
            longest, end = None, first + 1
            while entry is not None:
                if entry.known:
                    longest, done = entry, end
                entry = entry.longer.get(words[end]) if end < count else None
                end += 1
            if longest is not None:
                hits.append((first, done, longest))
        return hits


def check_term(text: str) -> None:
    """Refuse a site's term that could not be found again, or that would swallow a cue."""
    if len(text) > _LONGEST_TERM or not _TERM.fullmatch(text) or not any(map(str.isalpha, text)):
        raise GraphError(
            f"A term is 1 to 8 words, and at most {_LONGEST_TERM} characters, without punctuation."
        )
    key = key_of(text)
    for cue, patterns in CUES.items():
        for wording in expand(patterns):
            words = key_of(wording)
            at_an_end = words in (key[: len(words)], key[-len(words) :])
            if words == key or (at_an_end and cue <= Cue.AFFIRMS):
                raise GraphError(
                    f'The labeler needs "{wording}" to tell what a sentence states, doubts or '
                    "denies. Give the finding's words alone."
                )
