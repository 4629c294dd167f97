"""Reads uploaded files straight into named files, where the decoder processes can open them."""

import tempfile
from pathlib import Path
from typing import Any

from fastapi import HTTPException, Request
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from app.imaging.codes import Refusal, RefusalCode
from app.imaging.header import View
from app.imaging.uploads import Upload
from app.settings import Settings

_MOST_FIELDS = 100
_LONGEST_FIELD_BYTES = 64 * 1024
_LONGEST_FILE_NAME = 300


class _ToDisk(MultiPartParser):
    """Starlette would hold each file's first megabyte in memory, and the rest under no name."""

    folder: Path

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if part := self._current_part.file:
            part.file.close()
            file: Any = tempfile.NamedTemporaryFile(dir=self.folder)  # noqa: SIM115
            part.file = file
            self._files_to_close_on_error.append(file)


async def parse_to_disk(request: Request, settings: Settings) -> FormData:
    """Closing the form deletes its files."""
    parser = _ToDisk(
        request.headers,
        request.stream(),
        max_files=settings.max_request_files,
        max_fields=_MOST_FIELDS,
        max_part_size=_LONGEST_FIELD_BYTES,
    )
    parser.folder = settings.scratch_folder
    try:
        return await parser.parse()
    except MultiPartException as error:
        if error.message.startswith("Too many files"):
            reason = (
                f"More than {settings.max_request_files:,} files were sent. Send fewer at once."
            )
            raise Refusal(RefusalCode.TOO_MANY_FILES, reason) from error
        detail = f"The form cannot be read: {error.message} Send each file with a file name."
        raise HTTPException(400, detail) from error


def uploads_in(form: FormData, field: str, claimed_view: View | None = None) -> list[Upload]:
    """The files of one field. They last as long as the request."""
    uploads = []
    for part in form.getlist(field):
        if not isinstance(part, UploadFile):
            if part:
                raise HTTPException(
                    422, f"{field}: send a file, as curl does with -F {field}=@FILE."
                )
        elif part.filename or part.size:  # A browser sends an empty part for an unused input.
            name = (part.filename or field)[-_LONGEST_FILE_NAME:]
            uploads.append(Upload(name, Path(part.file.name), claimed_view))
    return uploads
