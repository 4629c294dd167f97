"""Drafting a stored study again: after a radiologist's correction, or when a view arrives late."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import ChestscribeError
from app.imaging.header import View
from app.imaging.uploads import Upload
from app.storage.tables.studies import Fingerprint, Revision, Study, StudyImage
from app.workflow import audit
from app.workflow.actors import Actor
from app.workflow.drafting import (
    Drafted,
    apply_draft,
    digests_of,
    intake,
    place_image,
    run_models,
)
from app.workflow.intake import AcceptedStudy
from app.workflow.reports import require_unsigned_at
from app.workflow.services import Services
from app.workflow.site_graph import current_labeler
from app.workflow.studies import describe, require_study
from app.workflow.study_images import content_digest, stored_upload
from app.workflow.study_views import StudyDetail
from app.workflow.unfinished import storing_files

LATE_IMAGE = {
    "code": "late_image",
    "message": "An image arrived after this report was drafted. "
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
    accepted = intake(services).one_study(uploads)
    with _drafted_again(services, study_id, accepted) as (session, study, drafted):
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
        stored = [
            replace(stored_upload(services, image), forced_view=_forced_view(image))
            for image in had
        ]
        accepted = intake(services).one_study([*stored, *_without_copies(uploads, had)])
        with _drafted_again(services, study_id, accepted) as (session, study, drafted):
            if len(study.images) != len(had):
                continue  # Another late file got in first, and this draft has not seen it.
            new = [image for image in drafted.images if image.key not in {i.key for i in had}]
            if any(image.used for image in new) and _is_untouched(session, study):
                apply_draft(session, study, drafted, labeler)
                audit.record(session, actor, "redraft", study.id, f"revision {study.revision}")
            elif new:
                for image in new:
                    image.used = False
                    place_image(study, image)
                if LATE_IMAGE not in study.warnings:
                    study.warnings = [*study.warnings, LATE_IMAGE]
                audit.record(session, actor, "add_images", study.id)
            if session.get(Fingerprint, drafted.fingerprint) is None:
                session.add(Fingerprint(digest=drafted.fingerprint, study_id=study.id))
            return describe(session, study, labeler)


@contextmanager
def _drafted_again(
    services: Services, study_id: str, accepted: AcceptedStudy
) -> Iterator[tuple[Session, Study, Drafted]]:
    """The study is locked only after the models have run, and may have changed meanwhile."""
    with storing_files(services, study_id):
        drafted = run_models(services, study_id, accepted, digests_of(accepted))
        with services.database.write() as session:
            yield session, require_study(session, study_id, lock=True), drafted


def _forced_view(image: StudyImage) -> View | None:
    return cast(View, image.view) if image.view_forced and image.used else None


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
