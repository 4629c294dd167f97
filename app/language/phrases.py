"""Turns a sentence's hits into findings, joining the halves of split phrases."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.language.cues import Cue
from app.language.graph import Finding
from app.language.lexicon import Hit
from app.language.words import key_of

_REACH = 10
"""The most words between the halves. It also keeps the work linear."""
_BARRIERS = frozenset({Cue.TURN, Cue.NORMAL, Cue.SETS_ASIDE, Cue.HISTORY})
_JOINERS = frozenset({Cue.COMMA, Cue.AND, Cue.OR, Cue.WITH})
_BREAKABLE = frozenset({"catheter", "central venous catheter", "picc", "pacemaker", "sternotomy"})
_CONTRASTS = frozenset({"but", "though", "although", "yet"})
_ADVERBS = frozenset({"as", "again", "noted", "seen", "present", "since", "compared", "today"})
_PREPOSITIONS = frozenset(
    key_of("of in within at throughout along over overlying involving to near on about the")
)
_LOCATIONS = (_PREPOSITIONS - {"the"}) | {"behind", "beside", "above", "below"}


@dataclass(slots=True)
class Phrase:
    """A finding in a sentence. Its numbers count hits."""

    finding: Finding
    head: int
    first: int
    last: int
    subject: int | None = None
    """The site, where it opens a statement of its own: "the heart is enlarged"."""


def find_phrases(hits: Sequence[Hit], words: Sequence[str]) -> list[Phrase]:
    """In the order of the text, and without overlap."""
    phrases: list[Phrase] = []
    links: list[tuple[Phrase, int]] = []
    for index, (start, _, entry) in enumerate(hits):
        if entry.by_site and (link := _best_site(hits, words, index)):
            _, site, finding, is_subject = link
            # A tip implies a catheter only where the sentence has not said whose tip it is.
            if words[start] == "tip" and any(
                p.finding.group == finding.group for p in phrases[-4:]
            ):
                continue
            phrase = Phrase(finding, index, index, index, site if is_subject else None)
            phrases.append(phrase)
            links.append((phrase, site))
        elif entry.finding and not _is_broken_device(hits, index):
            phrases.append(Phrase(entry.finding, index, index, index))
    if not links:
        return phrases
    taken = {phrase.head for phrase in phrases}
    for phrase, site in links:
        span = range(site, phrase.head) if site < phrase.head else range(phrase.head + 1, site + 1)
        if taken.isdisjoint(span):
            taken.update(span)
            phrase.first, phrase.last = min(site, phrase.head), max(site, phrase.head)
        listed = _listed_site(hits, phrase, site)
        if listed and listed.first not in taken:
            taken.add(listed.first)
            phrases.append(listed)
    phrases.sort(key=lambda phrase: phrase.first)
    return phrases


def _is_broken_device(hits: Sequence[Hit], index: int) -> bool:
    """A fractured wire or catheter is no broken bone."""
    start, end, entry = hits[index]
    if not entry.finding or entry.finding.name != "fracture":
        return False
    before = index - (2 if index and hits[index - 1][2].cue is Cue.VERB else 1)
    neighbours = (
        [hits[before][2]] if before >= 0 and start - hits[before][1] < index - before else []
    )
    neighbours += [hit[2] for hit in hits[index + 1 : index + 2] if hit[0] == end]
    return any(other.finding and other.finding.name in _BREAKABLE for other in neighbours)


def _finding_at(hits: Sequence[Hit], head: int, site: int) -> Finding | None:
    by_site = hits[head][2].by_site
    for name in hits[site][2].sites:
        if name in by_site:
            return by_site[name]
    return None


_Link = tuple[float, int, Finding, bool]
"""Cost, the site's hit, the finding, and whether the site is the subject of a statement."""


def _best_site(hits: Sequence[Hit], words: Sequence[str], head: int) -> _Link | None:
    if predicate := _subject_of(hits, words, head):
        return predicate
    before = _site_before(hits, words, head)
    if before and before[0] == 0:
        return before
    after = _site_after(hits, words, head)
    if before and after:
        return before if before[0] <= after[0] else after
    return before or after


def _subject_of(hits: Sequence[Hit], words: Sequence[str], head: int) -> _Link | None:
    """The heart in "the heart is enlarged", whatever runs on after it."""
    if head < 2 or hits[head][2].finding or hits[head - 1][2].cue is not Cue.VERB:
        return None
    (start, end, _), (verb, verb_end, _) = hits[head - 2], hits[head - 1]
    if end != verb or not all(word.endswith("ly") for word in words[verb_end : hits[head][0]]):
        return None
    if not _LOCATIONS.isdisjoint(words[max(start - 2, 0) : start]):
        return None  # "Behind the heart are large nodules"
    finding = _finding_at(hits, head, head - 2)
    return (0, head - 2, finding, True) if finding else None


def _site_before(hits: Sequence[Hit], words: Sequence[str], head: int) -> _Link | None:
    start, end, head_entry = hits[head]
    # In "enlarged thyroid" the head describes the next word, not anything before it.
    describes_next = (
        head + 1 < len(hits)
        and hits[head + 1][0] == end
        and not hits[head + 1][2].cue
        and not head_entry.finding
    )
    verb, contrast, joiners = False, False, 0
    for index in range(head - 1, -1, -1):
        _, site_end, entry = hits[index]
        gap = start - site_end
        if gap > _REACH:
            break
        if entry.cue in _BARRIERS:
            # "The aorta is normal in caliber but tortuous" has one subject throughout.
            contrast = contrast or (gap <= 1 and words[site_end - 1] in _CONTRASTS)
            if not (contrast and not head_entry.finding and _stands_alone(hits, words, head)):
                break
        elif entry.sites and (finding := _finding_at(hits, head, index)):
            if gap and describes_next:
                break
            if joiners and not (verb if head_entry.finding else _stands_alone(hits, words, head)):
                break
            is_subject = verb or words[end - 1].endswith("ed")
            return (min(gap, 1.5) if verb else gap) + 3 * joiners, index, finding, is_subject
        if entry.cue is Cue.VERB or entry.cue is Cue.AFFIRMS:
            verb = True
        elif entry.cue in _JOINERS:
            joiners += not verb
        elif entry.finding and head_entry.finding:
            break
    return None


def is_adjective(words: Sequence[str], end: int) -> bool:
    return words[end - 1].endswith(("ed", "ic", "ive", "ous", "ant"))


def _stands_alone(hits: Sequence[Hit], words: Sequence[str], head: int) -> bool:
    """Whether no noun follows the head, as one does in "and enlarged azygos vein"."""
    end = hits[head][1]
    if end == len(words) or (head + 1 < len(hits) and hits[head + 1][0] == end):
        return True
    return words[end] in _PREPOSITIONS or words[end] in _ADVERBS


def _site_after(hits: Sequence[Hit], words: Sequence[str], head: int) -> _Link | None:
    _, end, head_entry = hits[head]
    joiners = 0
    # "Degenerated osteopenic spine" names no place with a preposition, yet both describe it.
    adjectives = is_adjective(words, end)
    for index in range(head + 1, len(hits)):
        site_start, site_end, entry = hits[index]
        gap = site_start - end
        if gap > _REACH or entry.cue in _BARRIERS:
            break
        if entry.sites and (finding := _finding_at(hits, head, index)):
            located = not _PREPOSITIONS.isdisjoint(words[end:site_start])
            if "by" in words[end:site_start]:
                break
            is_noun = head_entry.finding or words[end - 1] == "tip"
            if located and not is_noun and not _stands_alone(hits, words, head):
                break  # "A large shadow over the heart"
            if gap > (3 if not head_entry.finding else 0) and not located and not adjectives:
                break
            return (
                (min(gap, 1) if words[end] == "of" else gap / 2) + 3 * joiners,
                index,
                finding,
                False,
            )
        if entry.cue in _JOINERS:
            joiners += 1
        elif entry.finding and not (head_entry.finding or joiners or is_adjective(words, site_end)):
            break  # The head describes that finding instead: "large effusion beside the heart".
    return None


def _listed_site(hits: Sequence[Hit], phrase: Phrase, site: int) -> Phrase | None:
    """A second site that shares the head: "degenerative changes of the shoulders and spine"."""
    step = 1 if site > phrase.head else -1
    joiner, other = site + step, site + 2 * step
    if not 0 <= other < len(hits) or hits[joiner][2].cue not in (Cue.AND, Cue.OR):
        return None
    finding = _finding_at(hits, phrase.head, other)
    if finding is None or (
        finding.group == phrase.finding.group and finding.parent == phrase.finding.parent
    ):
        return None
    if abs(hits[other][0] - hits[joiner][0]) > 3:
        return None
    if step == 1 and other + 1 < len(hits):
        beyond = hits[other + 1][2]
        if beyond.cue in (Cue.VERB, Cue.NORMAL) or beyond.finding or beyond.by_site:
            return None
    return Phrase(finding, phrase.head, other, other, phrase.subject)
