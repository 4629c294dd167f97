"""Learning from use: how far the machine's drafts agree with what was signed."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.evaluation.disease_types import disease_types
from app.evaluation.signed_reports import Outcome, SignedAgreement, compare_with_signed
from app.language.graph import KnowledgeGraph
from app.language.labeler import Labeler
from app.storage.base import utc_now
from app.storage.tables.studies import SignedOutcome, Study
from app.workflow.services import Services
from app.workflow.site_graph import current_labeler
from app.workflow.studies import current_revision, latest_draft

MONTHS_SHOWN = 12

Period = tuple[str, str]
"""A month of signing in UTC, as "2026-03", and the version of the model that drafted."""


@dataclass(frozen=True)
class Learning:
    periods: dict[Period, SignedAgreement]
    """The latest first."""
    chosen: SignedAgreement | None
    """Over the periods that were asked for. None if nothing was signed in them."""
    years: range
    """From the first signature to today."""


def record_outcome(session: Session, study: Study, labeler: Labeler) -> None:
    """At the signature, and again at each addendum."""
    draft, report = latest_draft(session, study), current_revision(session, study)
    sections = draft.findings_text, draft.impression_text
    drafted = {finding for text in sections for finding in labeler.findings(text)}
    unchanged = sections == (report.findings, report.impression) and not study.addenda
    signed = drafted if unchanged else {each["finding"] for each in study.stated_findings}
    session.merge(
        SignedOutcome(
            study_id=study.id,
            month=f"{study.signed_at:%Y-%m}",
            model_version=draft.model_version,
            drafted="\n".join(sorted(drafted)),
            signed="\n".join(sorted(signed)),
            unchanged=unchanged,
        )
    )


def learning_from_use(
    services: Services, year: int | None = None, month: str = "", version: str = ""
) -> Learning:
    """Over one year, by default the last twelve months. `month` and `version` narrow `chosen`."""
    graph, now = current_labeler(services).graph, utc_now()
    first = year * 12 if year else now.year * 12 + now.month - MONTHS_SHOWN
    outcomes = _outcomes(services, graph, _month(first), _month(first + MONTHS_SHOWN))
    chosen = Counter[Outcome]()
    for (own_month, own_version), counted in outcomes.items():
        if month in ("", own_month) and version in ("", own_version):
            chosen.update(counted)
    with services.database.read() as session:
        earliest = session.scalar(select(func.min(SignedOutcome.month)))
    return Learning(
        {
            period: compare_with_signed(graph, outcomes[period])
            for period in sorted(outcomes, reverse=True)
        },
        compare_with_signed(graph, chosen) if chosen else None,
        range(int(earliest[:4]) if earliest else now.year, now.year + 1),
    )


def _month(months_since_year_zero: int) -> str:
    year, month = divmod(months_since_year_zero, 12)
    return f"{year}-{month + 1:02}"


def _outcomes(
    services: Services, graph: KnowledgeGraph, start: str, end: str
) -> dict[Period, Counter[Outcome]]:
    @cache
    def named(lines: str) -> frozenset[str]:
        """Without those that the site has withdrawn since."""
        return frozenset(name for name in lines.split("\n") if name in graph.findings)

    @cache
    def types(lines: str) -> frozenset[str]:
        return disease_types(graph, named(lines))

    row = SignedOutcome
    alike = row.month, row.model_version, row.drafted, row.signed, row.unchanged
    counted = select(*alike, func.count()).where(row.month >= start, row.month < end)
    outcomes: dict[Period, Counter[Outcome]] = defaultdict(Counter)
    with services.database.read() as session:
        for month, version, drafted, signed, same, count in session.execute(
            counted.group_by(*alike)
        ):
            outcome = Outcome(named(drafted), types(drafted), types(signed), same)
            outcomes[month, version][outcome] += count
    return outcomes
