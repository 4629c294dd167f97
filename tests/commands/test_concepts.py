import json

import pytest
from click.testing import CliRunner

from app.cli import main

REPORT = "Pleural effusion. Basal cell carcinoma."
EXPECTED = [
    {"text": "basal cell carcinoma", "words": 3, "count": 3, "code": None},
    {"text": "pleural effusion", "words": 2, "count": 3, "code": "pleural effusion"},
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reports.txt").write_text(f"{REPORT}\n\n" * 3)

    def invoke(arguments, **files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return CliRunner().invoke(main, ["concepts", *arguments.split()])

    return invoke


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        ("reports.txt", {}),
        ("r.CSV", {"r.CSV": "Export\n\nID;Report Text\n" + f"1;{REPORT}\n" * 3}),
        (
            "r.csv",
            {"r.csv": "findings,impression\n" + "Pleural effusion,basal cell carcinoma\n" * 3},
        ),
        ("r.csv --column Dictation", {"r.csv": "who,dictation\n" + f"Ann Lee,{REPORT}\n" * 3}),
        (
            "all",
            {"all/a.txt": REPORT, "all/b.TXT": REPORT, "all/c/c.txt": REPORT, "all/d.png": b"\xff"},
        ),
    ],
)
def test_every_source_gives_the_same_concepts(run, arguments, files):
    assert json.loads(run(f"{arguments} --json", **files).stdout) == {"concepts": EXPECTED}


def test_table_and_csv(run):
    assert run("reports.txt").stdout.splitlines()[1].split("  ")[-1] == "not in the vocabulary"
    assert (
        run("reports.txt --csv").stdout.splitlines()[2] == "pleural effusion,2,3,pleural effusion"
    )
    assert "No such phrase" in run("reports.txt --min-count 4").stderr


def test_each_report_type_has_its_own_concepts(run):
    rows = "type,report\n" + "Skin,Basal cell\nskin ,Margin\nGut,Margin\n" * 2
    found = json.loads(run("r.csv --by Type --min-count 2 --json", **{"r.csv": rows}).stdout)
    assert [(c["type"], c["text"], c["count"]) for c in found["concepts"]] == [
        ("gut", "margin", 2),
        ("skin", "basal cell", 2),
        ("skin", "margin", 2),
    ]


def test_validation_against_a_supplied_vocabulary(run):
    result = run("reports.txt --vocabulary v --validated --json", v="C44\tBasal cell carcinoma")
    assert [concept["code"] for concept in json.loads(result.stdout)["concepts"]] == ["C44"]


def test_scoring_against_a_list_and_the_grid(run):
    (row,) = json.loads(run("reports.txt --against c --json", c="cell").stdout)["comparisons"]
    assert (row["mean_score"], row["control_mean_score"], row["ties"]) == (10, 1, 3)
    assert len(run("reports.txt --grid").stdout.splitlines()) == 1 + 9


def test_suggestions_leave_out_what_the_graph_knows(run):
    result = run("r.txt --suggest --json", **{"r.txt": "Effusion and pneumatosis.\n" * 3})
    assert [concept["text"] for concept in json.loads(result.stdout)["concepts"]] == ["pneumatosis"]


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        ("e.txt", {"e.txt": "\n"}, "no reports in e.txt"),
        ("e.txt", {"e.txt": b"\xff\xfe\x00"}, "not UTF-8"),
        ("r.csv", {"r.csv": "a,b\nx,y\n"}, "Name the column"),
        ("r.csv --column c", {"r.csv": "a,b\nx,y\n"}, "needs a column named c"),
        ("reports.txt --against missing", {}, "missing"),
        ("reports.txt --max-words 0", {}, "--max-words"),
    ],
)
def test_bad_input_names_its_cause(run, arguments, files, cause):
    result = run(arguments, **files)
    assert result.exit_code in (1, 2)
    assert cause in result.stderr
