"""One study's draft beside its reference, both read by the same labeler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.evaluation.datasets import Study
from app.evaluation.disease_types import disease_types
from app.evaluation.faults import Fault, faults_of
from app.evaluation.metrics import Cell, cell_of
from app.language.graph import KnowledgeGraph
from app.language.labeler import Labeler
from app.spreadsheet import write_table


@dataclass(frozen=True)
class Prediction:
    """What a system says of a study. Only a classifier gives more than text."""

    findings: str = ""
    impression: str = ""
    route: str | None = None
    abnormal_probability: float | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return f"{self.findings}\n\n{self.impression}".strip()


@dataclass(frozen=True)
class Case:
    study: Study
    prediction: Prediction
    reference: frozenset[str]
    stated: frozenset[str]
    """Both as named, at any level of the hierarchy."""
    reference_types: frozenset[str]
    stated_types: frozenset[str]
    faults: frozenset[Fault]

    @property
    def cell(self) -> Cell:
        return cell_of(self.reference_types, self.stated_types)


def read_case(labeler: Labeler, study: Study, prediction: Prediction) -> Case:
    graph = labeler.graph
    sections = labeler.sentences(prediction.findings), labeler.sentences(prediction.impression)
    mentions = (m for section in sections for sentence in section for m in sentence.mentions)
    stated = frozenset(mention.finding for mention in mentions if mention.status != "absent")
    reference = labeler.findings(study.report) if study.labels is None else study.labels
    return Case(
        study,
        prediction,
        reference,
        stated,
        disease_types(graph, reference),
        judged_types(graph, study, stated),
        faults_of(graph, *sections),
    )


def judged_types(graph: KnowledgeGraph, study: Study, stated: frozenset[str]) -> frozenset[str]:
    """A draft is not wrong to name what a label file's readers never looked for."""
    types = disease_types(graph, stated)
    return types if study.assessed is None else types & disease_types(graph, study.assessed)


def worst_cases(graph: KnowledgeGraph, cases: Sequence[Case], count: int) -> list[Case]:
    """Missed critical findings first, then the most findings missed, then the most invented."""

    def harm(case: Case) -> tuple[int, bool, int, int]:
        missed = case.reference_types - case.stated_types
        critical = sum(
            graph.findings[name].critical and disease_types(graph, [name]) <= missed
            for name in case.reference
        )
        invented = case.stated_types - case.reference_types
        return critical, case.cell != "hit", len(missed), len(invented)

    imperfect = (case for case in cases if case.reference_types != case.stated_types)
    return sorted(imperfect, key=harm, reverse=True)[:count]


def cases_csv(cases: Sequence[Case]) -> bytes:
    """One row a study, which `evaluate --predictions` reads back."""
    header = ("id", "cell", "reference_findings", "draft_findings", "faults", "route")
    return write_table(
        (*header, "abnormal_probability", "prediction", "impression", "reference"),
        (
            (
                case.study.id,
                case.cell,
                *("|".join(sorted(s)) for s in (case.reference, case.stated, case.faults)),
                case.prediction.route,
                case.prediction.abnormal_probability,
                case.prediction.findings,
                case.prediction.impression,
                case.study.report,
            )
            for case in cases
        ),
    )
