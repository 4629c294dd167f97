"""Reads another system's `id,prediction` file and pairs its rows with studies."""

from collections.abc import Sequence
from pathlib import Path

from app.evaluation.cases import Prediction
from app.evaluation.datasets import DatasetError, Study, indiana
from app.evaluation.datasets.cells import read_id
from app.spreadsheet import Table, parse_table, read_table

_ID = ("id", "study", "study_id", "uid")
_TEXT = ("prediction", "predicted", "generated", "draft", "report", "findings")


def read_predictions(file: Path) -> dict[str, Prediction]:
    return _predictions(read_table(file, (*_ID, *_TEXT)))


def parse_predictions(data: bytes, name: str) -> dict[str, Prediction]:
    return _predictions(parse_table(data, name, (*_ID, *_TEXT)))


def _predictions(table: Table) -> dict[str, Prediction]:
    table.require(*_ID)
    table.require(*_TEXT)
    # One column only: an empty prediction must not fall back on a column of references.
    text_column = next(column for column in _TEXT if table.has(column))
    predictions: dict[str, Prediction] = {}
    for row in table.rows:
        study_id = read_id(row.get(*_ID))
        prediction = Prediction(row.get(text_column), row.get("impression"))
        if not study_id:
            raise DatasetError(f"{row.place} has no id. Fill it in, or delete the row.")
        if predictions.setdefault(study_id, prediction) != prediction:
            raise DatasetError(f"{row.place} gives its study a second prediction. Keep one.")
    return predictions


def match_predictions(
    predictions: dict[str, Prediction], studies: Sequence[Study]
) -> dict[str, Prediction]:
    """By study id. An Indiana study also answers to its other spellings."""
    by_number = {indiana.report_number(key): value for key, value in predictions.items()}
    matched = {}
    for study in studies:
        respelled = by_number.get(study.patient) if study.source == indiana.SOURCE else None
        if prediction := predictions.get(study.id, respelled):
            matched[study.id] = prediction
    return matched
