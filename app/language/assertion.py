"""Decides whether a sentence states, doubts or denies each of its findings.

One pass from left to right carries the status that the last cue set, until a new statement
starts. A cue that follows its findings ("is not seen") goes back over them.
"""

from collections.abc import Sequence

from app.language import cues
from app.language.cues import Cue
from app.language.lexicon import Hit
from app.language.phrases import Phrase
from app.language.scope import HORIZON, Scope, Status

__all__ = ["Status", "statuses"]

_JOINERS = frozenset({Cue.COMMA, Cue.AND, Cue.WITH})
_BACKWARD: dict[Cue, Status | None] = {
    Cue.DENIES_PREVIOUS: "absent",
    Cue.DOUBTS_PREVIOUS: "uncertain",
    Cue.SETS_ASIDE_PREVIOUS: None,
}


def statuses(
    hits: Sequence[Hit], words: Sequence[str], phrases: Sequence[Phrase]
) -> list[Status | None]:
    """The status of each phrase, or None where it is history, an indication or advice."""
    found = _Reading(hits, words, phrases).run()
    return [found[phrase.head] for phrase in phrases]


class _Reading(Scope):
    def __init__(self, hits: Sequence[Hit], words: Sequence[str], phrases: Sequence[Phrase]):
        super().__init__(hits, words, phrases)
        self.found: dict[int, Status | None] = {}

    def run(self) -> dict[int, Status | None]:
        outside: Status | None = "present"
        for index, (_, _, entry) in enumerate(self.hits):
            cue = entry.cue
            if not cue:
                if index in self.heads:
                    if self.current and self.current != "present" and self._runs_on(index):
                        self.current = "present"
                    is_given = self.current == "absent" and self._is_landmark(index)
                    self.found[index] = "present" if is_given else self.current
                    self.covered = True
            elif cue in _JOINERS:
                if self.current != "present" and self._opens_statement(index):
                    self.current = "present"
            elif cue is Cue.VERB:
                if self.current != "present" and self._verb_ends_scope(index):
                    self.current = "present"
            elif cue is Cue.OR:
                self.closed = self.covered
            elif cue is Cue.TURN or (cue is Cue.NORMAL and self.covered):
                if self._excepts_a_place(index):
                    self.found[index - 1] = "present"
                self.current = "present"
            elif cue is Cue.BRACKET:
                outside = self.current
            elif cue is Cue.BRACKET_END:
                self.current = outside
            elif cue <= Cue.HISTORY:
                self._apply(cue, index)
        return self.found

    def _apply(self, cue: Cue, index: int) -> None:
        start = self.hits[index][0]
        if cue in _BACKWARD:
            # "The tip of the catheter is not seen" does not deny the catheter.
            if cues.PARTS.isdisjoint(self.words[max(start - 6, 0) : start]):
                self._mark_previous(index, _BACKWARD[cue])
        elif cue is Cue.DENIES_NEXT or cue is Cue.DENIES_EITHER:
            if self._is_only_moved(index):
                return
            is_last = self.hits[index][1] == len(self.words)
            leads = not is_last if cue is Cue.DENIES_NEXT else self._leads_to_finding(index)
            if not leads or self._answers_label(index):
                self._mark_previous(index, "absent")
                leads = leads and not self._ends_clause(index)
            if leads and (self.current or self.words[self.hits[index][0] - 1] == ","):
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
        self.current, self.opener = status, index
        self.covered = self.closed = False

    def _ends_clause(self, index: int) -> bool:
        end = self.hits[index][1]
        if end == len(self.words) or self.words[end] in cues.ENDS_CLAUSE:
            return True
        # One answer runs into the next label: "Effusion: no Pneumothorax: yes".
        start = self.hits[index][0]
        is_answer = index - 2 in self.heads and self.words[start - 1] == ":"
        return is_answer and ":" in self.words[end + 1 : end + 3]

    def _excepts_a_place(self, index: int) -> bool:
        """There is some in "no consolidation except at the left base"."""
        start, end, _ = self.hits[index]
        return (
            self.found.get(index - 1) == "absent"
            and self.words[start] == "except"
            and not cues.PLACES.isdisjoint(self.words[end : end + 1])
        )

    def _is_only_moved(self, index: int) -> bool:
        """A tube that is "withdrawn 3 cm", or still has a tip somewhere, is there."""
        end = self.hits[index][1]
        after = self.words[end : end + 4]
        return self.words[end - 1] in cues.MOVED and any(
            word == "tip" or word[0].isdigit() for word in after
        )

    def _answers_label(self, index: int) -> bool:
        """Tells "Effusion: no" and "Effusion: no effusion" from "Cardiomegaly: no edema"."""
        start, end, _ = self.hits[index]
        if index - 2 not in self.heads or self.words[start - 1] not in cues.LABEL_ENDS:
            return False
        later = [self.heads[h].finding for h in range(index, index + HORIZON) if h in self.heads]
        label = self.heads[index - 2].finding
        if self._ends_clause(index) or any(
            (finding.group or finding.name) == (label.group or label.name) for finding in later
        ):
            return True
        return not later and self.words[end] in cues.BARE_ANSWERS

    def _leads_to_finding(self, index: int) -> bool:
        """Tells "resolved left effusion" from "the effusion has resolved"."""
        start = self.hits[index][0]
        if self._ends_clause(index) or (start and self.words[start - 1] in cues.AUXILIARIES):
            return False
        for later in range(index + 1, min(index + HORIZON, len(self.hits))):
            if later in self.heads:
                return True
            if self.hits[later][2].cue not in (Cue.NONE, Cue.OR):
                break
        return False

    def _mark_previous(self, index: int, status: Status | None) -> None:
        """Gives the status to the finding, or the list of findings, that ends before this cue."""
        hits, words, found = self.hits, self.words, self.found
        marked = in_list = singular = in_aside = False
        for earlier in range(index - 1, max(index - HORIZON, -1), -1):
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
                    in_aside = in_aside or hits[earlier + 1][0] == end or words[end] in cues.ASIDES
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
