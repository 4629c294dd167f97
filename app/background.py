"""What a server or a worker does besides answering requests."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from app.workflow.bundles import Bundles
from app.workflow.destination import Destination
from app.workflow.housekeeping import tidy_up
from app.workflow.services import Services

_FOLLOW_BUNDLE_S = 3
_TIDY_UP_S = 600
_RESTART_QUEUE_S = 3

logger = logging.getLogger(__name__)


@contextmanager
def background(services: Services, *, run_jobs: bool, listen: bool) -> Iterator[None]:
    """Wrong settings raise at once. The queue starts in a thread, so as not to delay readiness."""
    settings = services.settings
    stopping = threading.Event()

    def work_the_queue() -> None:
        from app.workflow.worker import working

        with working(services):
            stopping.wait()

    chores: list[tuple[Callable[[], None], float]] = [
        (services.part(Bundles).follow, _FOLLOW_BUNDLE_S),
        (lambda: tidy_up(services), _TIDY_UP_S),
    ]
    if run_jobs:
        chores.append((work_the_queue, _RESTART_QUEUE_S))
    if settings.pacs_destination:
        Destination(settings)
    with ExitStack() as running:
        for chore, pause_s in chores:
            thread = threading.Thread(target=_repeat, args=(chore, pause_s, stopping), daemon=True)
            thread.start()
            running.callback(thread.join)
            running.callback(stopping.set)
        if listen and settings.dicom_port:
            from app.pacs.listener import listening

            running.enter_context(listening(services))
        yield


def _repeat(chore: Callable[[], None], pause_s: float, stopping: threading.Event) -> None:
    failing = False
    while not stopping.is_set():
        try:
            chore()
            failing = False
        except Exception:
            if not failing:  # Once for each outage.
                logger.warning("Background work failed, and will be tried again.", exc_info=True)
            failing = True
        stopping.wait(pause_s)
