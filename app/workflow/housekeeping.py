"""Clears up after crashes. Any number of processes may do so at once."""

import shutil
import time
from contextlib import suppress

from app.workflow.arrivals.files import sweep
from app.workflow.services import Services
from app.workflow.studies import finish_deletions
from app.workflow.unfinished import discard_abandoned_files

_ABANDONED_AFTER_S = 3600


def tidy_up(services: Services) -> None:
    for path in services.settings.scratch_folder.iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - _ABANDONED_AFTER_S:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    finish_deletions(services)
    discard_abandoned_files(services)
    sweep(services)
