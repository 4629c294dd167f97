"""Decides whether a sentence states, doubts or denies each of its findings.

One pass from left to right carries the status that the last cue set, until a new statement
starts. A cue that follows its findings ("is not seen") goes back over them.
"""

from collections.abc import Sequence
from typing import Literal

from app.language import cues
from app.language.cues import Cue
from app.language.lexicon import Hit
from app.language.phrases import Phrase

Status = Literal["present", "uncertain", "absent"]

_JOINERS = frozenset({Cue.COMMA, Cue.AND, Cue.WITH})
_DOUBTS_AHEAD = frozenset({Cue.DOUBTS_NEXT, Cue.DOUBTS_EITHER})
_BACKWARD: dict[Cue, Status | None] = {
    Cue.DENIES_PREVIOUS: "absent",
    Cue.DOUBTS_PREVIOUS: "uncertain",
    Cue.SETS_ASIDE_PREVIOUS: None,
}
_HORIZON = 24
"""Hits that a cue looks over, ahead or behind. It keeps the work linear."""


def statuses(
    hits: Sequence[Hit], words: Sequence[str], phrases: Sequence[Phrase]
) -> list[Status | None]:
    """The status of each phrase, or None where it is history, an indication or advice."""
    found = _Reading(hits, words, phrases).run()
    return [found[phrase.head] for phrase in phrases]


class _Reading:
    __slots__ = ("covered", "current", "found", "heads", "hits", "opener", "subjects", "words")

    def __init__(self, hits: Sequence[Hit], words: Sequence[str], phrases: Sequence[Phrase]):
        self.hits, self.words = hits, words
        self.subjects = {phrase.subject for phrase in phrases}
        self.heads = {phrase.head: phrase.finding for phrase in phrases}
        self.found: dict[int, Status | None] = {}
        self.current: Status | None = "present"
        self.opener = 0
        """The hit that set the current status."""
        self.covered = False
        """Whether that cue has reached a finding yet."""

    def run(self) -> dict[int, Status | None]:
        outside: Status | None = "present"
        for index, (_, _, entry) in enumerate(self.hits):
            cue = entry.cue
            if not cue:
                if index in self.heads:
                    is_given = self.covered and self.current and self._is_landmark(index)
                    self.found[index] = "present" if is_given else self.current
                    self.covered = True
            elif cue in _JOINERS:
                if self.current != "present" and self._opens_statement(index):
                    self.current = "present"
            elif cue is Cue.VERB:
                if self.current != "present" and self._verb_ends_scope(index):
                    self.current = "present"
            elif cue is Cue.TURN:
                self.current = "present"
            elif cue is Cue.BRACKET:
                outside = self.current
            elif cue is Cue.BRACKET_END:
                self.current = outside
            elif cue <= Cue.HISTORY:
                self._apply(cue, index)
        return self.found

    def _apply(self, cue: Cue, index: int) -> None:
        if cue in _BACKWARD:
            self._mark_previous(index, _BACKWARD[cue])
        elif cue is Cue.DENIES_NEXT or cue is Cue.DENIES_EITHER:
            is_last = self.hits[index][1] == len(self.words)
            leads = not is_last if cue is Cue.DENIES_NEXT else self._leads_to_finding(index)
            if not leads or self._answers_label(index):
                self._mark_previous(index, "absent")
                leads = leads and not self._ends_clause(index)
            if leads and self.current:
                self._set("absent", index)
        elif cue is Cue.SETS_ASIDE or cue is Cue.HISTORY:
            self._set(None, index)
        elif cue is Cue.DOUBTS_EITHER and self._ends_clause(index):
            self._mark_previous(index, "uncertain")
        elif self.current == "present":  # "No opacity to suggest pneumonia" stays a denial.
            self._set("uncertain", index)
            if cue is Cue.DOUBTS_BOTH:
                self._mark_previous(index, "uncertain")

    def _set(self, status: Status | None, index: int) -> None:
        self.current, self.opener, self.covered = status, index, False

    def _ends_clause(self, index: int) -> bool:
        end = self.hits[index][1]
        return end == len(self.words) or self.words[end] in cues.ENDS_CLAUSE

    def _is_landmark(self, index: int) -> bool:
        """The tube in "No pneumothorax around the tube" is there."""
        start, (_, earlier_end, earlier) = self.hits[index][0], self.hits[index - 1]
        if self.current != "absent" or earlier.cue or start - earlier_end < 2:
            return False
        between = self.words[earlier_end:start]
        return "the" in between[1:] and between[between.index("the", 1) - 1] in cues.PLACES

    def _answers_label(self, index: int) -> bool:
        """Tells "Effusion: no" and "Effusion: no effusion" from "Cardiomegaly: no edema"."""
        start, end, _ = self.hits[index]
        if index - 2 not in self.heads or self.words[start - 1] not in cues.LABEL_ENDS:
            return False
        later = [self.heads[hit] for hit in range(index, index + _HORIZON) if hit in self.heads]
        if self._ends_clause(index) or self.heads[index - 2] in later:
            return True
        return not later and self.words[end] in cues.BARE_ANSWERS

    def _leads_to_finding(self, index: int) -> bool:
        """Tells "resolved left effusion" from "the effusion has resolved"."""
        start = self.hits[index][0]
        if self._ends_clause(index) or (start and self.words[start - 1] in cues.AUXILIARIES):
            return False
        for later in range(index + 1, min(index + _HORIZON, len(self.hits))):
            if later in self.heads:
                return True
            if self.hits[later][2].cue not in (Cue.NONE, Cue.OR):
                break
        return False

    def _verb_ends_scope(self, index: int) -> bool:
        if self.hits[self.opener][2].cue is Cue.HISTORY:
            # "A patient with a history of cancer has a nodule", but not "History is notable for".
            return self.hits[index][0] > self.hits[self.opener][1]
        # A full stop is missing: "No pneumothorax the lungs are hyperinflated".
        start, end, _ = self.hits[index]
        return (
            self.covered
            and index + 1 in self.heads
            and self.hits[index + 1][0] - end <= 1
            and "the" in self.words[max(start - 3, 0) : start]
        )

    def _opens_statement(self, index: int) -> bool:
        """Whether a comma, "and" or "with" starts something new rather than carrying on a list."""
        hits, words = self.hits, self.words
        start, end, entry = hits[index]
        if end == len(words) or words[start - 1] in cues.AWAITS_NOUN:
            return False
        if index + 1 in self.subjects or (entry.cue is Cue.WITH and self.current != "uncertain"):
            return True
        if index + 1 < len(hits) and hits[index + 1][2].cue in _DOUBTS_AHEAD:
            return hits[index + 1][0] == end and not words[end].startswith("suggest")
        commas, opener = 0, words[hits[self.opener][0]]
        for later_start, _, later in hits[index + 1 : index + _HORIZON]:
            if later.cue is Cue.OR:
                return False
            if later.cue is Cue.COMMA:
                commas += 1
            elif later.cue is Cue.AFFIRMS or later.cue is Cue.DOUBTS_PREVIOUS:
                return not commas or words[end] in cues.OPENS_STATEMENT
            elif later.cue:
                # "Resolved effusion, atelectasis is present". A list after "no" may end in a verb.
                if opener != "no" and not commas and words[later_start] in cues.SINGULAR_VERBS:
                    return True
                break
        return (
            words[end] in cues.OPENS_STATEMENT
            or not cues.SIDES.isdisjoint(words[end : end + 2])
            or opener == "not"
            or (self.covered and words[start - 1] in cues.PREDICATES)
            or (not self.covered and not commas and words[start - 1] in cues.CATCH_ALLS)
        )

    def _mark_previous(self, index: int, status: Status | None) -> None:
        """Gives the status to the finding, or the list of findings, that ends before this cue."""
        hits, words, found = self.hits, self.words, self.found
        marked = in_list = singular = in_aside = False
        for earlier in range(index - 1, max(index - _HORIZON, -1), -1):
            start, end, entry = hits[earlier]
            cue = entry.cue
            if earlier in found:
                if found[earlier] == "present" or (found[earlier] and status == "absent"):
                    found[earlier] = status
                marked = True
            elif cue is Cue.TURN or cue is Cue.NORMAL:
                # "The effusion seen yesterday has since resolved."
                if marked or words[start] != "since":
                    return
            elif not marked:
                singular = singular or words[start] in cues.SINGULAR_VERBS
                if cue is Cue.COMMA:
                    # The cue may have a subject of its own: "Effusion, heart border not seen".
                    in_aside = in_aside or hits[earlier + 1][0] == end or words[end] == "which"
                    if not in_aside or (hits[earlier + 1][2].sites and hits[earlier + 1][0] == end):
                        return
                elif cue in _JOINERS and words[end] in cues.ARTICLES:
                    return
            elif cue is Cue.OR or (cue is Cue.AND and not singular):
                in_list = True
            elif cue and not (in_list and self._continues_list(earlier)):
                return

    def _continues_list(self, index: int) -> bool:
        """A graded finding is stated, not listed: "Mild edema, effusion or mass not seen"."""
        if self.words[self.hits[index][0]] != "," or not index:
            return False
        start = self.hits[index - 1][0]
        return not start or self.words[start - 1] not in cues.GRADES
