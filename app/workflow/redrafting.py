"""Drafting a stored study again: after a radiologist's correction, or when a view arrives late."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import ChestscribeError
from app.imaging.header import View
from app.imaging.uploads import Upload
from app.storage.tables.studies import Fingerprint, Revision, Study, StudyImage
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.drafting import (
    apply_draft,
    discard_files_unless_stored,
    fingerprint_of,
    intake,
    place_image,
    run_models,
)
from app.workflow.errors import NotFoundError
from app.workflow.reports import require_unsigned_at
from app.workflow.services import Services
from app.workflow.site_graph import current_labeler
from app.workflow.studies import describe, require_study
from app.workflow.study_images import content_digest, stored_upload
from app.workflow.study_views import StudyDetail

LATE_IMAGE = {
    "code": "late_image",
    "message": "An image arrived after a radiologist had worked on this report. "
    "The draft did not read it, and the text is unchanged. Look at it.",
}


def redraft(
    services: Services,
    actor: Actor,
    study_id: str,
    revision: int,
    frontal: int,
    lateral: int | None,
) -> StudyDetail:
    """Draft from these images as these views. Earlier text stays among the revisions."""
    if frontal == lateral:
        raise ChestscribeError("One image cannot be both the frontal and the lateral.")
    with services.database.read() as session:
        study = require_study(session, study_id)
        require_unsigned_at(study, revision)
        images = {image.number: image for image in study.images}
    chosen: dict[View, int | None] = {"frontal": frontal, "lateral": lateral}
    uploads = []
    for view, number in chosen.items():
        if number is not None:
            if number not in images:
                raise ChestscribeError(f"This study has no image {number}.")
            uploads.append(replace(stored_upload(services, images[number]), forced_view=view))
    labeler = current_labeler(services)
    drafted = run_models(services, study_id, intake(services).one_study(uploads))
    with _changing(services, study_id) as (session, study):
        require_unsigned_at(study, revision)
        apply_draft(session, study, drafted, labeler)
        audit.record(session, actor, "redraft", study.id, f"revision {study.revision}")
        return describe(session, study, labeler)


def add_late_files(
    services: Services, actor: Actor, study_id: str, uploads: Sequence[Upload]
) -> StudyDetail:
    """Add files to their study, and draft it again unless a radiologist has worked on it.

    Raises a `Refusal` if they belong to another patient or study.
    """
    labeler = current_labeler(services)
    while True:
        with services.database.read() as session:
            had = list(require_study(session, study_id).images)
        stored = [stored_upload(services, image) for image in had]
        accepted = intake(services).one_study([*stored, *_without_copies(uploads, had)])
        drafted = run_models(services, study_id, accepted)
        fingerprint = fingerprint_of(accepted)
        with _changing(services, study_id) as (session, study):
            if len(study.images) != len(had):
                continue  # Another late file got in first, and this draft has not seen it.
            new = [image for image in drafted.images if image.key not in {i.key for i in had}]
            untouched = _is_untouched(session, study)
            if untouched and any(image.used for image in new):
                apply_draft(session, study, drafted, labeler)
                audit.record(session, actor, "redraft", study.id, f"revision {study.revision}")
            elif new:
                for image in new:
                    image.used = False
                    place_image(study, image)
                if not untouched and LATE_IMAGE not in study.warnings:
                    study.warnings = [*study.warnings, LATE_IMAGE]
                audit.record(session, actor, "add_images", study.id)
            if session.get(Fingerprint, fingerprint) is None:
                session.add(Fingerprint(digest=fingerprint, study_id=study.id))
            return describe(session, study, labeler)


@contextmanager
def _changing(services: Services, study_id: str) -> Iterator[tuple[Session, Study]]:
    try:
        with services.database.write() as session:
            yield session, require_study(session, study_id, lock=True)
    except NotFoundError:
        discard_files_unless_stored(services, study_id)  # Deleted while the models ran.
        raise


def _without_copies(uploads: Sequence[Upload], had: Sequence[StudyImage]) -> list[Upload]:
    digests = {image.key.rpartition("/")[2] for image in had}
    return [upload for upload in uploads if content_digest(upload) not in digests]


def _is_untouched(session: Session, study: Study) -> bool:
    edits = select(Revision.number).where(
        Revision.study_id == study.id, Revision.author.is_not(None)
    )
    return (
        study.status == "draft"
        and not any(image.view_forced for image in study.images)
        and session.scalar(edits.limit(1)) is None
    )
