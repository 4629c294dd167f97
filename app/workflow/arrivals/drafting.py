"""Drafts an arrival once no file has joined it for the quiet period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session, selectinload

from app.imaging.codes import Refusal, RefusalCode
from app.imaging.header import Header
from app.imaging.uploads import Upload
from app.storage.base import utc_now
from app.storage.tables.arrivals import Arrival
from app.storage.tables.jobs import UNFINISHED, JobRecord
from app.workflow.actors import Actor
from app.workflow.arrivals import files
from app.workflow.drafting import draft_study, intake
from app.workflow.errors import NotFoundError
from app.workflow.intake import AcceptedStudy, RefusedStudy
from app.workflow.jobs import Job, Progress, job, withdraw
from app.workflow.redrafting import add_late_files
from app.workflow.services import Services
from app.workflow.studies import find_by_uid


@dataclass(frozen=True)
class _Outcome:
    uploads: Sequence[Upload]
    study_id: str | None = None
    reason: str | None = None
    code: RefusalCode | None = None

    def as_stored(self) -> dict[str, object]:
        return {
            "state": "drafted" if self.study_id else "refused",
            "study_id": self.study_id,
            "files": [upload.name for upload in self.uploads],
            "reason": self.reason,
            "code": self.code,
        }


def describe_patient(arrival: Arrival, header: Header) -> None:
    arrival.patient_name, arrival.patient_id = header.patient_name, header.patient_id
    arrival.accession = header.accession_number


def is_in_hand(session: Session, arrival: Arrival) -> bool:
    if arrival.state != "waiting":
        return False
    record = session.get(JobRecord, arrival.job_id)
    return record is not None and record.state in UNFINISHED


def wake(
    services: Services, session: Session, arrival: Arrival, work: Job, delay_s: float = 0
) -> None:
    """Hold the arrival's lock. It has one job at a time, so its views cannot make two studies."""
    if not is_in_hand(session, arrival):
        withdraw(session, arrival.job_id)
        arrival.state = "waiting"
        arrival.job_id = services.jobs.enqueue(session, work, arrival.id, delay_s)


def snapshot(services: Services, arrival_id: str) -> Arrival | None:
    """The arrival with its files as they are now, unless it has been dealt with."""
    with services.database.read() as session:
        arrival = session.get(Arrival, arrival_id, options=[selectinload(Arrival.files)])
    return arrival if arrival and arrival.state == "waiting" else None


@job("drafting")
def draft_arrival(services: Services, arrival_id: str, _progress: Progress) -> None:
    if not (seen := snapshot(services, arrival_id)):
        return
    if _quiet_left_s(services, seen) > 0:
        return _conclude(services, seen, None, set())
    with files.opened(services, seen.files) as uploads:
        outcomes = list(_draft(services, seen, uploads))
    drafted = {upload for each in outcomes if each.study_id for upload in each.uploads}
    spent = {file.key for file, u in zip(seen.files, uploads, strict=True) if u in drafted}
    _conclude(services, seen, outcomes or [_Outcome([], reason=seen.reason)], spent)
    files.discard(services, sorted(spent))


def _quiet_left_s(services: Services, arrival: Arrival) -> float:
    period_s = services.settings.quiet_period_s if arrival.kind == "pacs" else 0
    return period_s - max((utc_now() - arrival.received_at).total_seconds(), 0)


def _conclude(
    services: Services, seen: Arrival, outcomes: list[_Outcome] | None, spent: set[str]
) -> None:
    """Refused files stay, as a lateral that is refused alone is of use once its frontal comes."""
    with services.jobs.transaction() as session:
        arrival = session.get(Arrival, seen.id, with_for_update=True)
        if arrival is None or arrival.state != "waiting":
            return
        arrival.files = [file for file in arrival.files if file.key not in spent]
        # A file that was only sent again has added nothing to draft.
        if outcomes is None or (arrival.received_at != seen.received_at and arrival.files):
            delay_s = _quiet_left_s(services, arrival)
            arrival.job_id = services.jobs.enqueue(session, draft_arrival, arrival.id, delay_s)
            return
        arrival.outcomes = [outcome.as_stored() for outcome in outcomes]
        if refused := [outcome for outcome in outcomes if not outcome.study_id]:
            arrival.state = "refused"
            arrival.reason = " ".join(dict.fromkeys(outcome.reason or "" for outcome in refused))
        elif arrival.kind == "pacs":
            session.delete(arrival)
        else:  # The browser that uploaded it still asks what became of it.
            arrival.state, arrival.reason = "done", None
            arrival.patient_name = arrival.patient_id = arrival.accession = ""


def _draft(services: Services, arrival: Arrival, uploads: list[Upload]) -> Iterator[_Outcome]:
    reader = intake(services)
    batch = reader.sort(uploads)
    for refusal in batch.skipped:
        yield _Outcome([u for u in uploads if u.name == refusal.file], reason=refusal.reason)
    for group in batch.studies:
        examined = reader.examine(group)
        for study in examined:
            own = group.uploads if len(examined) == 1 else _uploads_of(study)
            try:
                yield _Outcome(own, study_id=_store(services, arrival, study, own))
            except Refusal as refusal:
                yield _Outcome(own, reason=refusal.reason, code=refusal.code)


def _uploads_of(study: AcceptedStudy | RefusedStudy) -> Sequence[Upload]:
    if isinstance(study, RefusedStudy):
        return study.uploads
    return [image.upload for image in study.images]


def _store(
    services: Services,
    arrival: Arrival,
    study: AcceptedStudy | RefusedStudy,
    uploads: Sequence[Upload],
) -> str:
    """As a new study, or as late files of an earlier one."""
    actor = Actor(arrival.sender, address=arrival.sender_address)
    usable = isinstance(study, AcceptedStudy) or study.refusal.code == RefusalCode.NO_FRONTAL
    if usable and (earlier := find_by_uid(services, study.header)):
        try:
            return add_late_files(services, actor, earlier, uploads).id
        except NotFoundError:
            pass  # It has just been deleted.
        except Refusal as refusal:
            if refusal.code != RefusalCode.MIXED_PATIENTS:
                raise
    if isinstance(study, RefusedStudy):
        raise study.refusal
    return draft_study(services, actor, study, arrival.kind).id
