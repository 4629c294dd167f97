"""The sentences that a plan calls for. Each slot's prompt is a token that a generator continues."""

from dataclasses import dataclass
from typing import Literal

from app.inference.plan import Plan
from app.language.assertion import Status
from app.language.graph import REGIONS, KnowledgeGraph, Region

WHOLE_REPORT = "<report>"
"""The prompt of a generator that has no plan."""
IMPRESSION = "<impression>"
"""Prompts a disease-free impression, and parts the sections of a whole report."""


@dataclass(frozen=True)
class FindingSlot:
    finding: str
    status: Status

    @property
    def prompt(self) -> str:
        return f"<{self.status} {self.finding}>"


@dataclass(frozen=True)
class NormalSlot:
    """A sentence that calls a region normal, or one that denies findings in it."""

    region: Region
    kind: Literal["normal", "denial"]

    @property
    def prompt(self) -> str:
        return f"<{self.kind} {self.region}>"


Slot = FindingSlot | NormalSlot

NORMAL_SLOTS = (
    NormalSlot("heart", "normal"),
    NormalSlot("mediastinum", "normal"),
    NormalSlot("lungs", "normal"),
    NormalSlot("lungs", "denial"),
    NormalSlot("pleura", "denial"),
    NormalSlot("bones", "normal"),
)


def slots_of(plan: Plan, graph: KnowledgeGraph) -> list[Slot]:
    """In anatomical order, with a region's findings before what is normal in it."""
    slots: list[Slot] = []
    for region in REGIONS:
        here = [name for name in plan.stated if graph.findings[name].region == region]
        slots += [FindingSlot(name, plan.stated[name]) for name in here]
        slots += [
            s for s in NORMAL_SLOTS if s.region == region and not (here and s.kind == "normal")
        ]
    return slots
