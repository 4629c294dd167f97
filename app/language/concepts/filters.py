"""The paper's two filters: no numbers or punctuation, and no stop words."""

import re
from collections.abc import Iterator

from app.language.words import sentence_spans

WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?![^\W_])")
"""Letters alone: "5th" and "T12" go with the numbers."""

PLACEHOLDER = re.compile(
    r"""\b\w{0,8}?X{3,}\w{0,8}        # Open-i
      | \bx{4,}\b
      | _{2,}                        # MIMIC-CXR
      | \[\*\*[^\]\n]{0,80}\]        # MIMIC-III
      | \*\*[A-Z-]{2,20}(?:\[[^\]\n]{0,80}\])?   # De-ID
      | \[[A-Z][A-Z _-]{1,30}\d{0,4}\] | (?i:\[redacted\])
      | <[A-Za-z_]{2,30}> | \{\{[^}\n]{0,80}\}\} | \*{3,} | \#{3,}
    """,
    re.VERBOSE,
)
_MAY_HOLD_PLACEHOLDER = re.compile(r"[X_\[*<{#]|xxxx")

NEGATIONS = frozenset({"no", "not", "nor", "neither", "without", "none"})
_FUNCTION_WORDS = """
    a about above across after again against all almost along also although always am among an and
    another any are around as at be because been before being below between both but by can cannot
    could did do does done due during each either etc for from further had has have having he her
    here him his how however i if in into is it its itself just may me might more most much must my
    now of off on once only onto or other our out over per quite rather s same seem seems seen
    several shall she should show showed showing shown shows since so some such t than that the
    their them then there therefore these they this those though through throughout thus to too
    toward towards under until up upon us very via was we were what when where whether which while
    who whom whose why will with within would yet you your
"""
STOP_WORDS = NEGATIONS | frozenset(_FUNCTION_WORDS.split())


def without_placeholders(report: str) -> str:
    """Each becomes a sentence end of its own length, so that other characters keep their places."""
    if not _MAY_HOLD_PLACEHOLDER.search(report):
        return report
    return PLACEHOLDER.sub(lambda found: "!".ljust(len(found[0])), report)


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.lower()) if word not in STOP_WORDS]


def segments(report: str) -> Iterator[list[str]]:
    """The runs of words in which concepts are sought."""
    report = without_placeholders(report)
    for start, end in sentence_spans(report):
        if words := content_words(report[start:end]):
            yield words
