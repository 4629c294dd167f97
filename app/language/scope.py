"""Where the reach of a cue such as "no" or "possible" ends."""

from collections.abc import Sequence
from typing import Literal

from app.language import cues
from app.language.cues import Cue
from app.language.lexicon import Hit
from app.language.phrases import Phrase, is_adjective

Status = Literal["present", "uncertain", "absent"]

_DOUBTS_AHEAD = frozenset({Cue.DOUBTS_NEXT, Cue.DOUBTS_EITHER})
HORIZON = 24
"""Hits that a cue looks over, ahead or behind. It keeps the work linear."""


class Scope:
    """The cue in force at one place in a sentence, and the tests of whether it ends there."""

    def __init__(self, hits: Sequence[Hit], words: Sequence[str], phrases: Sequence[Phrase]):
        self.hits, self.words = hits, words
        self.subjects = {phrase.subject for phrase in phrases}
        self.heads = {phrase.head: phrase for phrase in phrases}
        self.current: Status | None = "present"
        self.opener = 0
        """The hit that set the current status."""
        self.covered = False
        """Whether that cue has reached a finding yet."""
        self.closed = False
        """Whether an "or" has brought its list to the last item."""

    def _is_landmark(self, index: int) -> bool:
        """The tube in "No pneumothorax around the tube" is there."""
        first = self.heads[index].first
        if first <= self.opener:
            return False
        start, since = self.hits[first][0], self.hits[first - 1][1]
        if self.covered and since == start - 1 and self.words[since] == "post":
            return True
        if "the" not in self.words[since + 1 : start]:
            return False
        the = self.words.index("the", since + 1)
        return (
            self.words[the - 1] in cues.PLACES
            and self.words[the - 2] not in cues.TRACES
            and start - the <= 4
            and not any(
                word in cues.EXAMPLES or word in cues.PLACES or word.endswith("ing")
                for word in self.words[the:start]
            )
        )

    def _runs_on(self, index: int) -> bool:
        """Whether a full stop is missing before this finding: "no effusion mild cardiomegaly"."""
        hits, words, phrase = self.hits, self.words, self.heads[index]
        earlier = phrase.first - 1
        while earlier > max(self.opener, index - HORIZON) and earlier not in self.heads:
            if hits[earlier][2].cue not in (Cue.NONE, Cue.VERB):
                return False
            earlier -= 1
        if earlier < self.opener:
            return False
        since, start = hits[earlier][1], hits[phrase.first][0]
        ends = [at for at in range(since, start) if self._completes_denial(at)]
        if earlier not in self.heads and not ends:
            return False
        since = ends[-1] + 1 if ends else since
        opening = words[since]
        ahead = [hit[2].cue for hit in hits[index + 1 : index + 4]]
        if opening in cues.OPENS_STATEMENT:
            return opening in cues.NEVER_DENIED or Cue.OR not in ahead
        if since < start and opening not in cues.SIDES:
            return False
        if ends:
            return words[ends[-1]] in cues.PREDICATES
        if is_adjective(words, since):
            return False
        # "Or fracture deformity" is still one item.
        is_other = self.heads[earlier].finding.region != phrase.finding.region
        return is_other and (self.closed or ahead[:1] == [Cue.AFFIRMS])

    def _completes_denial(self, at: int) -> bool:
        """True of "seen" in "no mass is seen", but not of "visible" in "no visible mass"."""
        word = self.words[at]
        return word in cues.NOTHING_NAMED or (
            word in cues.PREDICATES and self.words[at - 1] in cues.AUXILIARIES
        )

    def _verb_ends_scope(self, index: int) -> bool:
        if self.hits[self.opener][2].cue is Cue.HISTORY:
            # "A patient with a history of cancer has a nodule", but not "History is notable for".
            return self.hits[index][0] > self.hits[self.opener][1]
        # A full stop is missing: "No pneumothorax the lungs are hyperinflated".
        start, end, _ = self.hits[index]
        subject_start, subject_end, subject = self.hits[index - 1]
        if subject.sites and subject_end == start and index - 1 > self.opener:
            before = subject_start - (2 if self.words[subject_start - 1] == "the" else 1)
            follows_finding = index - 2 in self.heads and self.hits[index - 2][1] == before + 1
            if follows_finding or self._completes_denial(before):
                return True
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
        if end == len(words) or words[end] in cues.EXAMPLES:
            return False
        if words[start - 1] in cues.AWAITS_NOUN and words[start - 2] not in ("the", "not"):
            return False
        if words[start] == ":" and self.current and self.covered:
            return True
        if index + 1 in self.subjects or (entry.cue is Cue.WITH and self.current != "uncertain"):
            return True
        if self.current == "absent" and words[end] in cues.NEVER_DENIED:
            return True
        if self.current == "uncertain" and words[hits[self.opener][0]] in cues.OPENS_LIST:
            return False
        if self.current == "uncertain" and words[end] in cues.CERTAINTIES:
            return True
        if index + 1 < len(hits) and hits[index + 1][2].cue in _DOUBTS_AHEAD:
            return hits[index + 1][0] == end and not words[end].startswith("suggest")
        commas, opener = 0, words[hits[self.opener][0]]
        for later_start, _, later in hits[index + 1 : index + HORIZON]:
            if later.cue is Cue.OR:
                return False
            if later.cue is Cue.COMMA:
                commas += 1
            elif later.cue is Cue.AFFIRMS or later.cue is Cue.DOUBTS_PREVIOUS:
                return not commas or words[end] in cues.OPENS_STATEMENT
            elif later.cue:
                # "Resolved effusion, atelectasis is present". A list after "no" may end in a verb.
                is_clause = not commas and words[later_start] in cues.SINGULAR_VERBS
                is_pair = (
                    index == self.opener + 2 and "present" in words[later_start : later_start + 2]
                )
                if is_clause and (opener != "no" or is_pair):
                    return True
                break
        if opener in cues.ENDINGS and entry.cue is Cue.AND:
            return words[end] in cues.OPENS_STATEMENT and words[end] != "the"
        if hits[self.opener][2].cue is Cue.HISTORY and self.covered:
            return words[end] in cues.OPENS_STATEMENT and words[end] not in cues.PAST
        return (
            words[end] in cues.OPENS_STATEMENT
            or words[end][0].isdigit()
            or not cues.SIDES.isdisjoint(words[end : end + 2])
            or opener == "not"
            or (self.covered and words[start - 1] in cues.PREDICATES)
            or (not self.covered and not commas and words[start - 1] in cues.CATCH_ALLS)
        )
