"""A finding in the graph's own wording: briefly for an impression, or as a whole sentence."""

import re

from app.language.assertion import Status
from app.language.graph import Finding

_PLURAL = re.compile(r"(?:[^ius]s|ae)$")
_TAKES_AN_ARTICLE = re.compile(
    r"(?:aneurysm|artifact|body|catheter|contusion|cyst|defibrillator|deformity|density|device"
    r"|dislocation|effusion|empyema|fracture|goiter|granuloma|hernia|implant|infiltrate"
    r"|irregularity|lesion|mass|nodule|opacity|pacemaker|port|shadow|stent|thorax|tube|valve)$"
)


def brief_statement(finding: Finding, status: Status) -> str:
    text = {"present": "", "uncertain": "possible ", "absent": "no "}[status] + finding.phrase
    return f"{text[0].upper()}{text[1:]}."


def full_statement(finding: Finding, status: Status) -> str:
    phrase = finding.phrase
    subject = phrase.partition(" of ")[0]
    verb = "may be" if status == "uncertain" else "are" if _PLURAL.search(subject) else "is"
    if status == "absent":
        phrase = f"no {phrase}"
    elif _TAKES_AN_ARTICLE.search(subject):
        phrase = f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"
    return f"There {verb} {phrase}."
