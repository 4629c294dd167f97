"""Learning from use: how far the machine's drafts agree with what was signed."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from sqlalchemy import and_, exists, func, select

from app.evaluation.signed_reports import Outcome, SignedAgreement, compare_with_signed
from app.language.labeler import Labeler
from app.storage.base import utc_now
from app.storage.tables.studies import Addendum, MachineDraft, Revision, Study
from app.workflow.services import Services
from app.workflow.site_graph import current_labeler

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


def learning_from_use(
    services: Services, year: int | None = None, month: str = "", version: str = ""
) -> Learning:
    """Over one year, by default the last twelve months. `month` and `version` narrow `chosen`."""
    labeler, now = current_labeler(services), utc_now()
    first = year * 12 if year else now.year * 12 + now.month - MONTHS_SHOWN
    outcomes = _outcomes(services, labeler, _month(first), _month(first + MONTHS_SHOWN))
    chosen = Counter[Outcome]()
    for (own_month, own_version), counted in outcomes.items():
        if month in ("", own_month) and version in ("", own_version):
            chosen.update(counted)
    with services.database.read() as session:
        earliest = session.scalar(select(func.min(Study.signed_at))) or now
    return Learning(
        {
            period: compare_with_signed(labeler.graph, outcomes[period])
            for period in sorted(outcomes, reverse=True)
        },
        compare_with_signed(labeler.graph, chosen) if chosen else None,
        range(earliest.year, now.year + 1),
    )


def _month(months_since_year_zero: int) -> datetime:
    year, month = divmod(months_since_year_zero, 12)
    return datetime(year, month + 1, 1, tzinfo=UTC)


def _outcomes(
    services: Services, labeler: Labeler, start: datetime, end: datetime
) -> dict[Period, Counter[Outcome]]:
    unchanged = and_(
        Revision.findings == MachineDraft.findings_text,
        Revision.impression == MachineDraft.impression_text,
        ~exists().where(Addendum.study_id == Study.id),
    )
    signed_studies = (
        select(
            Study.signed_at,
            Study.stated_findings,
            unchanged,
            MachineDraft.model_version,
            MachineDraft.findings_text,
            MachineDraft.impression_text,
        )
        .select_from(Study)
        .join(Revision, and_(Revision.study_id == Study.id, Revision.number == Study.revision))
        .join(
            MachineDraft,
            and_(
                MachineDraft.study_id == Study.id, MachineDraft.revision == Revision.draft_revision
            ),
        )
        .where(Study.signed_at >= start, Study.signed_at < end)
        .execution_options(yield_per=1000)
    )
    findings_of = lru_cache(maxsize=50_000)(labeler.findings)  # Drafts repeat their wording.
    known = labeler.graph.findings.keys()  # A site may have withdrawn a finding since.
    outcomes: dict[Period, Counter[Outcome]] = defaultdict(Counter)
    with services.database.read() as session:
        for signed_at, stated, same, version, *sections in session.execute(signed_studies):
            drafted = findings_of(sections[0]) | findings_of(sections[1])
            signed = drafted if same else frozenset(known & {each["finding"] for each in stated})
            period = f"{signed_at:%Y-%m}", version
            outcomes[period][Outcome(drafted, signed, bool(same))] += 1
    return outcomes
