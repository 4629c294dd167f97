"""Decides whether a sentence states, doubts or denies each of its findings."""

from collections.abc import Sequence
from typing import Literal

from app.language.cues import OPENS_STATEMENT, SINGULAR_VERBS, Cue
from app.language.lexicon import Hit
from app.language.phrases import Phrase

Status = Literal["present", "uncertain", "absent"]

_JOINERS = frozenset({Cue.COMMA, Cue.AND, Cue.WITH})
_EITHER = {
    Cue.DENIES_EITHER: (Cue.DENIES_NEXT, Cue.DENIES_PREVIOUS),
    Cue.DOUBTS_EITHER: (Cue.DOUBTS_NEXT, Cue.DOUBTS_PREVIOUS),
}
_ENDS_CLAUSE = frozenset({",", ";", ")", "and", "but", "with", "since", "on", "from", "in", "at"})
_LOOK_BACK = 24
"""Hits that a cue reaches backwards. It keeps the work linear."""


def statuses(
    hits: Sequence[Hit], words: Sequence[str], phrases: Sequence[Phrase]
) -> list[Status | None]:
    """The status of each phrase, or None where it is history, an indication or advice."""
    heads = {phrase.head for phrase in phrases}
    subjects = {phrase.subject for phrase in phrases}
    found: dict[int, Status | None] = {}
    current: Status | None = "present"
    for index, (_, _, entry) in enumerate(hits):
        cue = entry.cue
        if not cue:
            if index in heads:
                found[index] = current
            continue
        if cue in _EITHER:
            cue = _EITHER[cue][_looks_back(hits, words, index)]
        if cue is Cue.DENIES_NEXT:
            current = current and "absent"
        elif cue in _JOINERS:
            if current != "present" and _opens_statement(hits, words, index, current, subjects):
                current = "present"
        elif cue is Cue.TURN:
            current = "present"
        elif cue is Cue.DOUBTS_NEXT or cue is Cue.DOUBTS_BOTH:
            # "No opacity to suggest pneumonia" stays a denial.
            if current == "present":
                current = "uncertain"
                if cue is Cue.DOUBTS_BOTH:
                    _mark_previous(hits, words, index, found, "uncertain")
        elif cue is Cue.DENIES_PREVIOUS:
            _mark_previous(hits, words, index, found, "absent")
        elif cue is Cue.DOUBTS_PREVIOUS:
            _mark_previous(hits, words, index, found, "uncertain")
        elif cue is Cue.SETS_ASIDE:
            current = None
    return [found[phrase.head] for phrase in phrases]


def _looks_back(hits: Sequence[Hit], words: Sequence[str], index: int) -> bool:
    start, end, _ = hits[index]
    return end == len(words) or words[end] in _ENDS_CLAUSE


def _opens_statement(
    hits: Sequence[Hit],
    words: Sequence[str],
    index: int,
    current: Status | None,
    subjects: set[int | None],
) -> bool:
    """Whether a comma, "and" or "with" starts something new, rather than carrying on a list."""
    start, end, entry = hits[index]
    if end == len(words):
        return False
    if index + 1 in subjects:
        return True
    for _, _, later in hits[index + 1 : index + _LOOK_BACK]:
        if later.cue is Cue.OR:
            return False
        if later.cue and later.cue is not Cue.COMMA:
            break
    return words[end] in OPENS_STATEMENT


def _mark_previous(
    hits: Sequence[Hit],
    words: Sequence[str],
    index: int,
    found: dict[int, Status | None],
    status: Status,
) -> None:
    """Gives the status to the finding, or list of findings, that ends before this cue."""
    marked = in_list = singular = False
    for earlier in range(index - 1, max(index - _LOOK_BACK, -1), -1):
        start, _, entry = hits[earlier]
        cue = entry.cue
        if earlier in found:
            if found[earlier] == "present" or (
                found[earlier] and not marked and status == "absent"
            ):
                found[earlier] = status
            marked = True
        elif cue is Cue.TURN or cue is Cue.NORMAL:
            if marked or words[start] != "which":
                return
        elif not marked:
            singular = singular or words[start] in SINGULAR_VERBS
        elif cue is Cue.OR or (cue is Cue.AND and not singular):
            in_list = True
        elif cue and not (cue is Cue.COMMA and in_list):
            return
