"""The held-out sets that an admin has registered for evaluation."""

import uuid
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.errors import ChestscribeError
from app.evaluation.datasets import load_dataset
from app.evaluation.glossary import cautions
from app.evaluation.runs import held_out_studies
from app.storage.tables.evaluation import EvaluationRun, HeldOutSet
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.errors import ConflictError, NotFoundError
from app.workflow.services import Services

LONGEST_NAME = 80


def register_set(services: Services, actor: Actor, path: str, split: str, name: str = "") -> str:
    """Reads the set once, so that its faults show now and not in the first run."""
    path = path.strip().strip('"')  # Windows copies a path with quotes.
    if not (path.startswith("~") or Path(path).is_absolute()):
        raise ChestscribeError("Give the full path of the data set on the server, from its root.")
    dataset = load_dataset(path)
    studies, notes = held_out_studies(dataset, split, needs_images=False)
    notes.missing_images = list(dataset.missing_images)
    held_out = HeldOutSet(
        id=uuid.uuid4().hex,
        name=(name.strip() or f"{dataset.name} ({split})")[:LONGEST_NAME],
        path=str(Path(path).expanduser()),
        split=split,
        studies=len(studies),
        cautions=cautions(notes),
    )
    try:
        with services.database.write() as session:
            session.add(held_out)
            audit.record(session, actor, "register_set", detail=held_out.id)
    except IntegrityError:
        raise ConflictError("A set with this name is registered. Choose another name.") from None
    return held_out.id


def list_sets(services: Services) -> list[HeldOutSet]:
    with services.database.read() as session:
        return list(session.scalars(select(HeldOutSet).order_by(HeldOutSet.created_at.desc())))


def remove_set(services: Services, actor: Actor, set_id: str) -> None:
    """Its runs go with it. Its files are not touched."""
    with services.database.write() as session:
        job_ids = session.scalars(select(EvaluationRun.job_id).filter_by(set_id=set_id)).all()
        session.delete(require_set(session, set_id))
        audit.record(session, actor, "remove_set", detail=set_id)
    for job_id in job_ids:
        services.jobs.cancel(job_id)


def require_set(session: Session, set_id: str) -> HeldOutSet:
    if held_out := session.get(HeldOutSet, set_id):
        return held_out
    raise NotFoundError("There is no such held-out set. Register it first.")
