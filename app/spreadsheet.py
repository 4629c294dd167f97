"""Reads CSV files as spreadsheets save them, and writes ones that are safe to open."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer

from app.errors import ChestscribeError

MOST_BYTES = 512 * 2**20
_MOST_TITLE_ROWS = 20
_SEPARATORS = ",;\t|"
_NAME = re.compile(r'[^\W\d][^".]{0,60}')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class SpreadsheetError(ChestscribeError):
    """A file that cannot be read as a table."""


@dataclass(frozen=True)
class Row:
    place: str
    """The file and line, for messages."""
    cells: dict[str, str]
    """Trimmed text by `column_key`."""

    def get(self, *names: str) -> str:
        """The first filled cell under any of these columns, or an empty string."""
        return next((self.cells[name] for name in names if self.cells.get(name)), "")


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Row]

    def has(self, *names: str) -> bool:
        return any(name in self.columns for name in names)

    def require(self, *names: str) -> None:
        """Refuse a table that has none of these alternative columns."""
        if not self.has(*names):
            found = ", ".join(column[:40] for column in self.columns[:20])
            raise SpreadsheetError(
                f"{self.name} needs a column named {' or '.join(names)}. It has: {found}."
            )


def column_key(heading: str) -> str:
    """One spelling for "Patient ID", "patient_id" and " PATIENT-ID "."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold()))


def read_table(path: Path, expected: Collection[str] = ()) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise SpreadsheetError(f"{path.name} cannot be read: {error.strerror}.") from error
    return parse_table(data, path.name, expected)


def parse_table(data: bytes, name: str, expected: Collection[str] = ()) -> Table:
    """Read a table with any usual separator, skipping title rows and empty rows.

    The header is the early row that has the most `expected` column keys, or else the first
    that has several names.
    """
    text = _decode(data, name)
    separator, header_line = _find_header(text, expected)
    records = (record for record in _records(text, separator, name) if record[0] >= header_line)
    _, headings = next(records, (0, []))
    keys = [column_key(heading) for heading in headings]
    columns = [key for key in keys if key]
    if not columns:
        raise SpreadsheetError(f"{name} is empty: it needs a header row and rows of data.")
    if len(set(columns)) < len(columns):
        raise SpreadsheetError(f"{name}, line {header_line}: two columns have the same name.")
    rows = []
    for line, cells in records:
        place = f"{name}, line {line}"
        if any(cells[len(keys) :]):
            raise SpreadsheetError(
                f"{place} has more cells than the header. "
                f"Put text that contains {separator!r} in double quotes."
            )
        if cells != headings:  # Files that were joined end to end repeat their header.
            named = zip(keys, map(_unguard, cells), strict=False)
            rows.append(Row(place, {key: cell for key, cell in named if key}))
    return Table(name, columns, rows)


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 that Excel recognises, in which no text is run as a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_guard(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _decode(data: bytes, name: str) -> str:
    if len(data) > MOST_BYTES:
        raise SpreadsheetError(f"{name} is over {MOST_BYTES >> 20} MB. Split it.")
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None or "\0" in str(text):
        raise SpreadsheetError(f'{name} is not a text file. Save it as "CSV UTF-8".')
    return str(text)


def _find_header(text: str, expected: Collection[str]) -> tuple[str, int]:
    """The separator, and the line on which the header starts."""
    candidates = [(-1, False, -1, 0, ",")]
    for separator in _SEPARATORS:
        with suppress(SpreadsheetError):  # Quotes do not parse with the wrong separator.
            for line, cells in islice(_records(text, separator, ""), _MOST_TITLE_ROWS):
                keys = {column_key(cell) for cell in cells if _NAME.fullmatch(cell)}
                known = len(keys.intersection(expected))
                candidates.append((known, len(keys) > 1, -line, len(cells), separator))
    _, _, line, _, separator = max(candidates, key=lambda candidate: candidate[:4])
    return separator, -line


def _records(text: str, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise SpreadsheetError(
            f"{name}, line {line} is not valid CSV ({error}). Check its double quotes."
        ) from error
