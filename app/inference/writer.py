"""Has a generator write the reports of a batch of studies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.inference.check import Check
from app.inference.decoding import Decoder, beam_search
from app.inference.manifest import Writing
from app.inference.plan import Plan
from app.inference.results import Route
from app.inference.slots import IMPRESSION, WHOLE_REPORT, FindingSlot, Slot, slots_of
from app.language.graph import CHEST_ORGANS
from app.language.labeler import Labeler
from app.language.statements import brief_statement, full_statement
from app.language.tokenizer import Tokenizer, join_tokens

# True of any disease-free draft, even where some region could not be assessed.
_NOTHING_FLAGGED = "No abnormality is detected among the assessed findings."
_ONLY_INCIDENTAL = "No acute cardiopulmonary abnormality."


@dataclass(frozen=True)
class Brief:
    """What a generator is given."""

    features: NDArray[np.float32]
    plan: Plan


@dataclass(frozen=True)
class Report:
    findings: str
    impression: str


def study_features(
    frontal: NDArray[np.float32], lateral: NDArray[np.float32] | None
) -> NDArray[np.float32]:
    """Both views' patches in a row. A missing lateral is zeros."""
    return np.concatenate([frontal, np.zeros_like(frontal) if lateral is None else lateral])


def plan_vector(plan: Plan, names: Sequence[str]) -> NDArray[np.float32]:
    return np.array([name in plan.suspected for name in names], np.float32)


class Writer:
    def __init__(self, writing: Writing, names: Sequence[str], labeler: Labeler) -> None:
        self._writing = writing
        self._names = names
        self._graph = labeler.graph
        self._check = Check(labeler)
        self._tokenizer = Tokenizer(writing.vocabulary)

    def write(self, generators: Mapping[Route, Decoder], briefs: Sequence[Brief]) -> list[Report]:
        """Each study is written by the generator of its route."""
        reports: dict[int, Report] = {}
        for route, generator in generators.items():
            if routed := [i for i, brief in enumerate(briefs) if brief.plan.route == route]:
                features = np.stack([briefs[i].features for i in routed])
                written = self._write(generator, features, [briefs[i].plan for i in routed])
                reports.update(zip(routed, written, strict=True))
        return [reports[i] for i in range(len(briefs))]

    def _write(
        self, decoder: Decoder, features: NDArray[np.float32], plans: Sequence[Plan]
    ) -> list[Report]:
        if not self._writing.planned:
            written = self._candidates(decoder, features, plans, [[WHOLE_REPORT]] * len(plans))
            return [_whole_report(candidates[WHOLE_REPORT][0]) for candidates in written]
        slots = [slots_of(plan, self._graph) for plan in plans]
        prompts = [
            [slot.prompt for slot in own] + ([] if plan.stated else [IMPRESSION])
            for own, plan in zip(slots, plans, strict=True)
        ]
        written = self._candidates(decoder, features, plans, prompts)
        return [
            Report(self._findings(own, plan, candidates), self._impression(plan, candidates))
            for own, plan, candidates in zip(slots, plans, written, strict=True)
        ]

    def _candidates(
        self,
        decoder: Decoder,
        features: NDArray[np.float32],
        plans: Sequence[Plan],
        prompts: Sequence[Sequence[str]],
    ) -> list[dict[str, list[str]]]:
        """For each study, the texts that continue each prompt, best first."""
        ids = np.zeros((len(plans), max(map(len, prompts))), np.int64)
        for row, own in zip(ids, prompts, strict=True):
            row[: len(own)] = [self._tokenizer.ids.get(prompt, 0) for prompt in own]
        vectors = np.stack([plan_vector(plan, self._names) for plan in plans])
        step = decoder(features, vectors, ids.size * self._writing.beam_width)
        return [
            {
                prompt: [join_tokens(self._tokenizer.decode(tokens)) for tokens in beam]
                for prompt, beam in zip(own, beams, strict=False)
            }
            for own, beams in zip(
                prompts, beam_search(step, ids, self._writing).tolist(), strict=True
            )
        ]

    def _findings(self, slots: list[Slot], plan: Plan, candidates: dict[str, list[str]]) -> str:
        sentences: list[str] = []
        claimed: set[str] = set()
        for slot in slots:
            if isinstance(slot, FindingSlot):
                agreeing = (
                    text
                    for text in candidates[slot.prompt]
                    if self._check.states(text, slot.finding, slot.status)
                )
                plain = full_statement(self._graph.findings[slot.finding], slot.status)
                sentences.append(next(agreeing, plain))
                continue
            for text in candidates[slot.prompt]:
                claims = self._check.read(text).claims
                echoes = sentences and _subject(text) == _subject(sentences[-1]) != "there"
                if self._check.reassures(text, plan) and not claims & claimed and not echoes:
                    sentences.append(text)
                    claimed |= claims
                    break
        return " ".join(sentences) or _NOTHING_FLAGGED

    def _impression(self, plan: Plan, candidates: dict[str, list[str]]) -> str:
        if not plan.stated:
            agreeing = (t for t in candidates[IMPRESSION] if self._check.reassures(t, plan))
            return next(agreeing, _NOTHING_FLAGGED)
        urgent_first = sorted(
            (self._graph.findings[name] for name in plan.stated),
            key=lambda finding: (not finding.critical, finding.region not in CHEST_ORGANS),
        )
        sentences = [brief_statement(each, plan.stated[each.name]) for each in urgent_first]
        if self._check.reassures(_ONLY_INCIDENTAL, plan):
            sentences.insert(0, _ONLY_INCIDENTAL)
        return " ".join(sentences)


def _subject(sentence: str) -> str:
    return sentence.lower().removeprefix("the ").partition(" ")[0]


def _whole_report(text: str) -> Report:
    findings, _, impression = text.partition(IMPRESSION)
    return Report(findings.strip(), join_tokens(impression.replace(IMPRESSION, "").split()))
