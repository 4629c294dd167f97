"""How much a phrase is used like a finding, rather than like anatomy or boilerplate."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.language.concepts.discovery import Concept
from app.language.concepts.filters import STOP_WORDS
from app.language.words import key_of

_DESCRIBERS = """
    left right bilateral bilaterally sided upper lower mid middle mild mildly moderate moderately
    severe severely marked markedly minimal minimally slight slightly small tiny large stable
    unchanged persistent new old prior previous multiple few scattered possible probable
    significant definite suspicious visible diffuse extensive subtle multilevel
"""
DESCRIBERS = frozenset(_DESCRIBERS.split())
"""They grade or place a finding, and are no part of its name."""

_SEPARATORS = """
    noted identified present demonstrated demonstrates demonstrate visualized appear appears
    appearing appreciated evident remain remains represent represents representing reflect reflects
    suggest suggests suggesting suggestive consistent compatible concerning likely possibly probably
    versus evidence finding findings projecting projects overlying overlies status related
    secondary associated otherwise grossly interval redemonstrated redemonstration including
    specifically greater less measuring measures involving
"""
SEPARATORS = frozenset(_SEPARATORS.split())
"""The verbs and idioms with which any report introduces a finding."""

_CLINICAL_ENDING = re.compile(
    r"(?:osis|asis|itis|oma|pathy|megaly|ectomy|otomy|ostomy|plasty|plasia|trophy|emia|penia|cele"
    r"|ectasia|malacia|lysis)$"
)
_GENERIC = frozenset(
    key_of(
        "abnormality disease process change appearance area region amount focus acute active "
        "chronic focal cardiopulmonary increased decreased anterior posterior lateral medial "
        "superior inferior level aspect zone midlung apex hemithorax chest position degree size "
        "bony osseous intrathoracic radiographic central"
    )
)
"""Alone or with a site, they name no finding."""
_CLERICAL = frozenset(
    key_of(
        "exam examination study view image imaging scan radiograph film patient comparison "
        "compared recommend recommended followup follow evaluation evaluate evaluated consider "
        "correlate correlation clinical history differential diagnosis technique obtained report"
    )
)
_ADJECTIVE = re.compile(r"...(?:al|ar|(?<!ga)ly|ed|ic|ous|ive|ior|ent|ful|able|ary|[hk]y)$")
_NORMAL = re.compile(r"\b(?:normal|unremarkable|intact|clear|negative|limits)\b")
_NEIGHBOUR = re.compile(r"[^\W\d_]+|[.,:;]")
_WINDOW = 48


@dataclass(frozen=True, slots=True)
class Use:
    """One occurrence of a phrase."""

    context: tuple[str, ...]
    called_normal: bool
    graded: bool
    ends_phrase: bool

    @classmethod
    def at(cls, report: str, start: int, end: int) -> "Use":
        left = report[max(start - _WINDOW, 0) : start].lower().rpartition(".")[2]
        right = report[end : end + _WINDOW].lower().partition(".")[0]
        *_, second, first = ".", ".", *_NEIGHBOUR.findall(left)
        following, *_ = *_NEIGHBOUR.findall(right), "."
        context = (f"{first} _", f"{second} {first} _", f"_ {following}")
        return cls(
            context,
            called_normal=bool(_NORMAL.search(f"{left}{report[start:end].lower()}{right}")),
            graded=first in DESCRIBERS or (second in DESCRIBERS and first not in STOP_WORDS),
            ends_phrase=not following.isalpha()
            or following in STOP_WORDS
            or following in SEPARATORS,
        )


class Likeness:
    """Learns from the corpus itself which neighbours known findings have and other phrases lack."""

    def __init__(self, known: Sequence[Use], unknown: Sequence[Sequence[Use]]) -> None:
        findings = Counter(feature for use in known for feature in use.context)
        others = Counter(feature for uses in unknown for use in uses for feature in use.context)
        ratio = (findings.total() + 1) / (others.total() + 1)
        self._log_odds = {
            feature: math.log((findings[feature] + 5 * ratio) / (ratio * (count + 5)))
            for feature, count in others.items()
        }

    def score(self, concept: Concept, uses: Sequence[Use], anatomy: frozenset[str]) -> float:
        """Higher is likelier. Few uses pull each share towards zero.

        The weights come from a logistic regression on IU's training reports, with findings taken
        out of the graph at random. That of the count is raised: common phrases are worth more.
        """
        count, words = len(uses), key_of(concept.text)
        return (
            0.7 * sum(self._log_odds[f] for use in uses for f in use.context) / (count + 3)
            + 2.2 * sum(use.graded for use in uses) / (count + 2)
            + 2.3 * sum(use.ends_phrase for use in uses) / (count + 1)
            - 3.4 * sum(use.called_normal for use in uses) / (count + 1)
            + 0.7 * math.log(min(concept.count, 100))
            + 2.5 * any(map(_CLINICAL_ENDING.search, words))
            + 1.6 * (not anatomy.isdisjoint(words))
            - 0.4 * bool(_ADJECTIVE.search(words[-1]))
            - 4.3 * _GENERIC.issuperset(set(words) - anatomy)
            - 3.5 * (not _CLERICAL.isdisjoint(words))
        )
