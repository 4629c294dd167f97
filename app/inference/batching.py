"""Gathers the work of concurrent callers into one batch, without ever waiting for more."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Batcher(Generic[Job, Result]):
    """One caller at a time runs `work`, on its own jobs and those that queued up meanwhile."""

    def __init__(self, work: Callable[[Sequence[Job]], list[Result]], most_jobs: int) -> None:
        self._work = work
        self._most_jobs = most_jobs
        self._waiting: deque[tuple[Job, Future[Result]]] = deque()
        self._turn = threading.Condition()
        self._busy = False

    def __call__(self, jobs: Sequence[Job]) -> list[Result]:
        entries = [(job, Future[Result]()) for job in jobs]
        self._waiting.extend(entries)
        for _, future in entries:
            while self._take_turn(future):
                self._run_batch()
        return [future.result() for _, future in entries]

    def _take_turn(self, wanted: Future[Result]) -> bool:
        """False once another caller's batch has done the wanted job."""
        with self._turn:
            self._turn.wait_for(lambda: wanted.done() or not self._busy)
            if wanted.done():
                return False
            self._busy = True
            return True

    def _run_batch(self) -> None:
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._most_jobs))]
        try:
            results = self._work([job for job, _ in batch])
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)
        except BaseException as error:
            for _, future in batch:
                future.set_exception(error)
        finally:
            with self._turn:
                self._busy = False
                self._turn.notify_all()
