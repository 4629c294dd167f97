"""Files are stored before their study's row. This removes those whose row never came."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from app.storage.image_store import StoreUnavailableError, study_folder
from app.storage.tables.studies import Study
from app.workflow.services import Services

_ABANDONED_AFTER_SECONDS = 3600


@contextmanager
def storing_files(services: Services, study_id: str) -> Iterator[None]:
    """Around the storing of files and rows. A mark outlives a killed process, for the sweep."""
    mark = _marks(services) / study_id
    mark.touch()
    try:
        yield
    except BaseException:
        with suppress(SQLAlchemyError, StoreUnavailableError):
            _settle(services, mark)
        raise
    mark.unlink(missing_ok=True)


def discard_abandoned_files(services: Services) -> None:
    for mark in _marks(services).iterdir():
        with suppress(FileNotFoundError):
            if mark.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                _settle(services, mark)


def _settle(services: Services, mark: Path) -> None:
    # A commit whose answer was lost may have happened, so ask, and in doubt keep the files.
    with services.database.read() as session:
        stored = session.scalar(select(Study.number).where(Study.id == mark.name))
    if stored is None:
        services.images.delete(study_folder(mark.name))
    mark.unlink(missing_ok=True)


def _marks(services: Services) -> Path:
    folder = services.settings.home / "unfinished"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
