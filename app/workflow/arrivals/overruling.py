"""A radiologist's say on an arrival that was refused because its frontal looks like a lateral."""

from dataclasses import replace

from sqlalchemy.orm import Session

from app.imaging.pictures import Correction
from app.storage.tables.arrivals import Arrival, ArrivedFile
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.arrivals import files
from app.workflow.arrivals.listing import lone_laterals, require_refused
from app.workflow.drafting import draft_study, intake
from app.workflow.errors import NotFoundError
from app.workflow.services import Services
from app.workflow.study_images import PREVIEW_SIDE
from app.workflow.study_views import StudyDetail


def preview(services: Services, actor: Actor, arrival_id: str, number: int) -> bytes:
    with services.database.write() as session:
        _, file = _require_lateral(session, arrival_id, number)
        audit.record(session, actor, "view_image", detail="a refused arrival")
    with files.opened(services, [file]) as (upload,):
        return services.decoders.preview(upload, Correction(0, False), PREVIEW_SIDE)


def read_as_frontal(services: Services, actor: Actor, arrival_id: str, number: int) -> StudyDetail:
    """The draft warns that its view was forced. Every other check on the picture still holds."""
    with services.database.write() as session:
        seen, chosen = _require_lateral(session, arrival_id, number)
    with files.opened(services, seen.files) as uploads:
        position = seen.files.index(chosen)
        uploads[position] = replace(uploads[position], forced_view="frontal")
        study = draft_study(services, actor, intake(services).one_study(uploads), seen.kind)
    spent = [file.key for file in seen.files]
    with services.database.write() as session:
        if arrival := session.get(Arrival, arrival_id, with_for_update=True):
            if (arrival.state, arrival.received_at) != ("refused", seen.received_at):
                return study  # Another file has come, and its job deals with them all.
            session.delete(arrival)
    files.discard(services, spent)
    return study


def _require_lateral(session: Session, arrival_id: str, number: int) -> tuple[Arrival, ArrivedFile]:
    arrival = require_refused(session, arrival_id)
    for file in lone_laterals(arrival):
        if file.number == number:
            return arrival, file
    raise NotFoundError("This arrival has no such file that was taken for a lateral.")
