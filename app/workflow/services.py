"""The long-lived parts that one process works with."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from app.errors import ChestscribeError
from app.settings import Settings
from app.storage.database import Database
from app.storage.image_store import ImageStore
from app.storage.migrations import migrate

if TYPE_CHECKING:
    from app.imaging.decoders import Decoders
    from app.inference.pipeline import Pipeline
    from app.workflow.jobs import Jobs

Part = TypeVar("Part")


class Services:
    """Opens and migrates the database. Costly parts wait for their first use.

    Nothing in here is the only copy of anything: other processes share the same database.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._parts: dict[Callable[[Services], Any], Any] = {}
        self._locks: dict[Callable[[Services], Any], threading.Lock] = {}
        self._to_close = ExitStack()
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database = self._to_close.enter_context(
                closing(Database(settings.database_location))
            )
            migrate(self.database)
        except OSError as error:
            raise ChestscribeError(
                f"Cannot write to {error.filename}: {error.strerror}. "
                "Set CHESTSCRIBE_HOME to a folder of your own."
            ) from error

    def part(self, make: Callable[["Services"], Part]) -> Part:
        """The one `make(services)` of this process, closed at the end if it has a `close`."""
        if make not in self._parts:
            with self._locks.setdefault(make, threading.Lock()):
                if make not in self._parts:
                    self._parts[make] = part = make(self)
                    if close := getattr(part, "close", None):
                        self._to_close.callback(close)
        return cast(Part, self._parts[make])

    def provide(self, make: Callable[["Services"], Part], part: Part) -> None:
        """Use a part that was made elsewhere, and that its maker closes."""
        self._parts[make] = part

    @property
    def images(self) -> ImageStore:
        return self.part(open_image_store)

    @property
    def decoders(self) -> "Decoders":
        return self.part(start_decoders)

    @property
    def jobs(self) -> "Jobs":
        from app.workflow.jobs import Jobs

        return self.part(Jobs)

    @property
    def pipeline(self) -> "Pipeline":
        """Read it once for each study: an admin may switch the bundle at any time."""
        return self.part(load_pipeline)

    @pipeline.setter
    def pipeline(self, pipeline: "Pipeline") -> None:
        self.provide(load_pipeline, pipeline)

    def close(self) -> None:
        self._to_close.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def open_image_store(services: Services) -> ImageStore:
    return ImageStore(services.settings.image_location, services.settings.scratch_folder)


def load_pipeline(services: Services) -> "Pipeline":
    from app.workflow.bundles import Bundles  # Commands that never draft need not wait for it.

    return services.part(Bundles).load_active()


def start_decoders(services: Services) -> "Decoders":
    from app.imaging.decoders import Decoders

    return Decoders(services.settings.limits, services.settings.decoder_processes)
