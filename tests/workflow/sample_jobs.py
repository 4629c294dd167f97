"""Jobs for the queue's tests. Each leaves a line in the file that its argument names."""

import os
import signal
import time
from pathlib import Path

from app.errors import ChestscribeError
from app.storage.image_store import StoreUnavailableError
from app.workflow.jobs import job


def runs(path) -> int:
    return len(Path(path).read_text().splitlines()) if Path(path).exists() else 0


def _note(path) -> int:
    with Path(path).open("a") as file:
        file.write("ran\n")
    return runs(path)


@job("drafting")
def succeed(services, path, progress):
    _note(path)
    progress(1, 1)


@job("drafting")
def always_fail(services, path, progress):
    _note(path)
    raise ValueError("Doe^Jane")


@job("drafting")
def refuse(services, path, progress):
    _note(path)
    raise ChestscribeError("The set is empty.")


@job("drafting", tries=1)
def meet_an_outage(services, path, progress):
    if _note(path) < 3:
        raise StoreUnavailableError("The disk is full.")


@job("analysis")
def go_on_the_first_time(services, path, progress):
    if _note(path) == 1:
        while True:
            progress(3, 10)
            time.sleep(0.02)


@job("drafting")
def kill_the_first_worker(services, path, progress):
    if _note(path) == 1:
        os.kill(os.getpid(), signal.SIGKILL)
