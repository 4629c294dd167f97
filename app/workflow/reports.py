"""Editing and signing a report, and adding to a signed one."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints
from sqlalchemy.orm import Session

from app.errors import ChestscribeError
from app.language.labeler import Labeler
from app.storage import search_index
from app.storage.base import utc_now
from app.storage.tables.studies import Addendum, Revision, Study
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.claims import standing_mentions
from app.workflow.errors import ConflictError
from app.workflow.learning import record_outcome
from app.workflow.search_terms import identity_terms, text_terms
from app.workflow.sending import report_sender
from app.workflow.services import Services
from app.workflow.site_graph import current_labeler
from app.workflow.studies import current_revision, describe, require_study
from app.workflow.study_views import StudyDetail

LONGEST_SECTION = 20_000
MOST_ADDENDA = 100

ReportText = Annotated[str, StringConstraints(max_length=LONGEST_SECTION, pattern=r"^[^\x00]*$")]


class ReportInput(BaseModel):
    findings: ReportText
    impression: ReportText


class StaleRevisionError(ConflictError):
    code = "stale_revision"


class AlreadySignedError(ConflictError):
    code = "already_signed"


class NotSignedError(ConflictError):
    code = "not_signed"


def edit_report(
    services: Services, actor: Actor, study_id: str, report: ReportInput, revision: int
) -> StudyDetail:
    """`revision` is the one that the editor last saw."""
    labeler = current_labeler(services)
    with services.database.write() as session:
        study = require_study(session, study_id, lock=True)
        require_unsigned_at(study, revision)
        study.revision += 1
        add_revision(session, study, labeler, actor.name, report.findings, report.impression)
        audit.record(session, actor, "edit", study.id, f"revision {study.revision}")
        return describe(session, study, labeler)


def sign_report(services: Services, actor: Actor, study_id: str, revision: int) -> StudyDetail:
    """Only the revision that the signer saw can be signed."""
    labeler, send = current_labeler(services), report_sender(services)
    with services.database.write() as session:
        study = require_study(session, study_id, lock=True)
        require_unsigned_at(study, revision)
        study.status, study.signed_by, study.signed_at = "signed", actor.name, utc_now()
        record_outcome(session, study, labeler)
        audit.record(session, actor, "sign", study.id, f"revision {study.revision}")
        send(session, study)
        return describe(session, study, labeler)


def add_addendum(services: Services, actor: Actor, study_id: str, text: str) -> StudyDetail:
    """An addendum is signed as it is written, and is as final as the report."""
    if not text.strip():
        raise ChestscribeError("The addendum is empty. Write what has changed.")
    labeler, send = current_labeler(services), report_sender(services)
    with services.database.write() as session:
        study = require_study(session, study_id, lock=True)
        if study.status != "signed":
            raise NotSignedError("This report is not signed yet. Edit it instead.")
        last = study.addenda[-1] if study.addenda else None
        if last and (last.author, last.text) == (actor.name, text):
            audit.record(session, actor, "view", study.id)  # Sent twice, as the reply was lost.
        elif len(study.addenda) >= MOST_ADDENDA:
            raise ChestscribeError(f"A report takes at most {MOST_ADDENDA} addenda.")
        else:
            number = len(study.addenda) + 1
            study.addenda.append(Addendum(number=number, author=actor.name, text=text))
            _index(session, study, current_revision(session, study), labeler)
            record_outcome(session, study, labeler)
            audit.record(session, actor, "addendum", study.id, f"addendum {number}")
            send(session, study)
        return describe(session, study, labeler)


def require_unsigned_at(study: Study, revision: int) -> None:
    if study.status == "signed":
        raise AlreadySignedError(
            f"{study.signed_by} has signed this report, so it cannot change. Add an addendum."
        )
    if study.revision != revision:
        raise StaleRevisionError(
            f"The report is at revision {study.revision}, not {revision}: it has changed since "
            "you read it. Read it again, and then repeat your change."
        )


def add_revision(
    session: Session,
    study: Study,
    labeler: Labeler,
    author: str | None,
    findings: str,
    impression: str,
) -> None:
    """Store the text of `study.revision`, and make the worklist and search follow it."""
    revision = Revision(
        study_id=study.id,
        number=study.revision,
        draft_revision=study.draft_revision,
        author=author,
        findings=findings,
        impression=impression,
    )
    session.add(revision)
    _index(session, study, revision, labeler)


def _index(session: Session, study: Study, revision: Revision, labeler: Labeler) -> None:
    sections = revision.findings, revision.impression
    labelled = standing_mentions(labeler, sections, [addendum.text for addendum in study.addenda])
    stated = {
        mention.finding: {
            "finding": mention.finding,
            "category": mention.category,
            "status": mention.status,
            "critical": labeler.graph.findings[mention.finding].critical,
        }
        for _, mentions in labelled
        for mention in mentions
        if mention.status != "absent"
    }
    study.stated_findings = sorted(stated.values(), key=lambda finding: not finding["critical"])
    search_index.remove(session, study.number)
    terms = [
        *identity_terms(study.patient_name, study.patient_id, study.accession_number),
        *text_terms(labelled),
    ]
    search_index.add(session, {study.number: terms})
