import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.spreadsheet import SpreadsheetError, parse_table, read_table, write_table

CLEAN = 'Study ID,Report\n1,"Café, naïve “lungs”."\n2,"Line one.\nLine two."\n'
ROWS = [
    {"study_id": "1", "report": "Café, naïve “lungs”."},
    {"study_id": "2", "report": "Line one.\nLine two."},
]


def separated(separator):
    return CLEAN.replace(',"', f'{separator}"').replace(",Report", f"{separator}Report")


@pytest.mark.parametrize("expected", [(), ("study_id", "report")])
@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        separated("\t").encode("utf-16"),
        separated(";").encode(),
        ("sep=;\n" + separated(";")).encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("Exported reports,\n,\n" + CLEAN + ",\n\n").encode(),
        CLEAN.replace("Study ID,Report", " STUDY_ID , report ,,").encode(),
        CLEAN.replace("\n2,", "\nStudy ID,Report\n2,").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data, expected):
    assert [row.cells for row in parse_table(data, "a.csv", expected).rows] == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04\x00\x00\x81\x8d", "not a text file"),
        (b"id,report\n1,No edema, effusion or mass.\n", "line 2 has more cells"),
        (b'id,report\n1,ok\n2,"never closed\n3,lost\n', "line 3 is not valid CSV"),
        (b"id,report,Report\n1,a,b\n", "same name"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(data, message):
    with pytest.raises(SpreadsheetError, match=message):
        parse_table(data, "a.csv", ("id", "report"))


def test_a_missing_file_or_column_is_named(tmp_path):
    with pytest.raises(SpreadsheetError, match=r"gone\.csv cannot be read"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(SpreadsheetError, match=r"named id or uid\. It has: study_id, report"):
        parse_table(CLEAN.encode(), "a.csv").require("id", "uid")


def test_text_is_never_written_as_a_formula():
    written = write_table(["text", "number"], [["=1+1", -2], ["@x", 0.5]])
    assert written.decode("utf-8-sig").split() == ["text,number", "'=1+1,-2", "'@x,0.5"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('ab ,;"\n\t=-+|é心').map(str.strip), min_size=1, max_size=5))
def test_what_is_written_reads_back(texts):
    table = parse_table(write_table(["id", "text"], enumerate(texts)), "a.csv", ("id", "text"))
    assert [row.get("text") for row in table.rows] == texts
