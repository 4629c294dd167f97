"""Works out which kind of data set a path holds, and reads it."""

from collections import Counter
from pathlib import Path

from app.evaluation.datasets import indiana, tabular
from app.evaluation.datasets.images import ImageFinder
from app.evaluation.datasets.study import Dataset, DatasetError, Study
from app.spreadsheet import SpreadsheetError, Table


def load_dataset(path: Path | str) -> Dataset:
    """Read a data set from its folder, or from its CSV or JSON file."""
    try:
        path = Path(path).expanduser().resolve(strict=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise DatasetError(
            f"{path} does not exist or may not be read. Give a data set's folder or its CSV file."
        ) from error
    finder = ImageFinder(path if path.is_dir() else path.parent)
    studies = _read_folder(path, finder) if path.is_dir() else _read_file(path, finder)
    if not studies:
        raise DatasetError(f"{path.name} lists no studies.")
    [(study_id, count)] = Counter(study.id for study in studies).most_common(1)
    if count > 1:
        raise DatasetError(f"{path.name} lists the study {study_id} {count} times. Keep one.")
    return Dataset(path.name if path.is_dir() else path.stem, tuple(studies), tuple(finder.missing))


def _read_file(file: Path, finder: ImageFinder) -> list[Study]:
    if file.name in (indiana.KAGGLE_REPORTS, indiana.KAGGLE_PROJECTIONS):
        return indiana.read_kaggle(file.parent, finder)
    if file.suffix.lower() == ".json":
        return indiana.read_r2gen(file, finder)
    if file.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise DatasetError(
            f"{file.name} is not a CSV or JSON file. Unpack an archive, and save a workbook as CSV."
        )
    return tabular.read_studies(tabular.read_sheet(file), file.parent, finder)


def _read_folder(folder: Path, finder: ImageFinder) -> list[Study]:
    if (folder / indiana.KAGGLE_REPORTS).is_file():
        return indiana.read_kaggle(folder, finder)
    # Open-i numbers its files, and its archive unpacks into a folder of its own.
    nearby = (file for depth in range(3) for file in folder.glob("*/" * depth + "[0-9]*.xml"))
    if reports := sorted(file for file in nearby if file.stem.isdigit()):
        return indiana.read_open_i(folder, reports, finder)
    if (folder / indiana.ANNOTATION).is_file():
        return indiana.read_r2gen(folder / indiana.ANNOTATION, finder)
    return tabular.read_studies(_only_sheet(folder), folder, finder)


def _only_sheet(folder: Path) -> Table:
    sheets, faults = [], []
    for file in sorted(folder.glob("*.[ctCT][sS][vV]")):
        try:
            sheets.append(tabular.read_sheet(file))
        except SpreadsheetError as error:
            faults.append(str(error))
    if len(sheets) == 1:
        return sheets[0]
    if sheets:
        names = ", ".join(sheet.name for sheet in sheets)
        raise DatasetError(f"{folder.name} holds several lists of studies ({names}). Name one.")
    raise DatasetError(
        " ".join(faults[:3])
        or f"{folder.name} holds no data set. It needs a CSV of studies, {indiana.KAGGLE_REPORTS}, "
        f"R2Gen's {indiana.ANNOTATION} or Open-i's XML reports."
    )
