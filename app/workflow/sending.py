"""Sends each signed report, and each addendum after it, to the configured PACS."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import update
from sqlalchemy.orm import Session

from app.errors import ChestscribeError
from app.storage.base import utc_now
from app.storage.tables.jobs import UNFINISHED, JobRecord, JobState
from app.storage.tables.operations import Delivery
from app.storage.tables.studies import Study
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.destination import Destination
from app.workflow.errors import ConflictError
from app.workflow.exports import structured_report
from app.workflow.jobs import Progress, job, withdraw
from app.workflow.services import Services
from app.workflow.studies import require_study

_TRIES = 35
"""The pause doubles from two seconds up to an hour, so these last about a day."""
_SENDER = Actor("(sending)")


@dataclass(frozen=True)
class DeliveryState:
    state: Literal["waiting", "sent", "failed"]
    attempts: int
    """That have failed."""
    error: str | None
    sent_at: datetime | None


def report_sender(services: Services) -> Callable[[Session, Study], None]:
    """Get this before the signing transaction and call it inside: both commit, or neither."""
    if services.settings.pacs_destination:
        services.jobs.connect()

    def send(session: Session, study: Study) -> None:
        # A PNG or JPEG names no study, so a PACS could file its report under nobody.
        if services.settings.pacs_destination and study.study_uid:
            _queue(services, session, study)

    return send


def delivery_of(services: Services, study_id: str) -> DeliveryState | None:
    with services.database.read() as session:
        require_study(session, study_id)
        if (delivery := session.get(Delivery, study_id)) is None:
            return None
        record = session.get(JobRecord, delivery.job_id)
    if record is None or record.state == JobState.DONE:
        return DeliveryState("sent", record.failures if record else 0, None, delivery.sent_at)
    waiting = record.state in UNFINISHED
    return DeliveryState(
        "waiting" if waiting else "failed", record.failures, record.error, delivery.sent_at
    )


def send_again(services: Services, actor: Actor, study_id: str) -> None:
    """Sends every version now. Each keeps its UID, so the PACS gains no duplicate."""
    if not services.settings.pacs_destination:
        raise ConflictError("No PACS is configured. Set CHESTSCRIBE_PACS_DESTINATION.")
    with services.jobs.transaction() as session:
        study = require_study(session, study_id, lock=True)
        if study.status != "signed":
            raise ConflictError("Only a signed report is sent. Sign it first.")
        if not study.study_uid:
            raise ChestscribeError("The images name no DICOM study, so a PACS could not file it.")
        _queue(services, session, study).documents_sent = 0
        audit.record(session, actor, "send_again", study.id)


def _queue(services: Services, session: Session, study: Study) -> Delivery:
    delivery = session.get(Delivery, study.id) or Delivery(study_id=study.id)
    withdraw(session, delivery.job_id)
    delivery.job_id = services.jobs.enqueue(session, send_report, study.id)
    session.add(delivery)
    return delivery


@job("sending", tries=_TRIES)
def send_report(services: Services, study_id: str, progress: Progress) -> None:
    destination = Destination(services.settings)
    with services.database.read() as session:
        if (delivery := session.get(Delivery, study_id)) is None:
            return  # The study was deleted.
        documents = 1 + len(require_study(session, study_id).addenda)
    for addenda in range(delivery.documents_sent, documents):
        progress(addenda, documents)
        destination.store(structured_report(services, study_id, addenda))
        with services.database.write() as session:
            session.execute(
                update(Delivery)
                .where(Delivery.study_id == study_id, Delivery.job_id == delivery.job_id)
                .values(documents_sent=addenda + 1, sent_at=utc_now())
            )
            audit.record(session, _SENDER, "send", study_id, f"to {destination}")
