import json

import pytest
from click.testing import CliRunner

from app.cli import main
from tests.dicom_builder import chest_dicom, chest_picture


def test_a_folder_gives_a_line_for_each_study_and_a_bad_one_stops_nothing(tmp_path):
    folder = tmp_path / "cd"
    (folder / "deeper").mkdir(parents=True)
    (folder / "one").write_bytes(chest_dicom(PatientID="1", PatientName="山田^太郎"))
    (folder / "deeper" / "two").write_bytes(chest_dicom(PatientID="2", StudyInstanceUID="1.2"))
    blank = chest_dicom(chest_picture() * 0, PatientID="3", StudyInstanceUID="1.3")
    (folder / "blank").write_bytes(blank)
    (folder / "read\x1bme.txt").write_text("Not an image.")
    runner = CliRunner(env={"CHESTSCRIBE_HOME": str(tmp_path / "home")})

    result = runner.invoke(main, ["draft", str(folder), "--json"])
    drafts = {s["patient"]["id"]: s for s in map(json.loads, result.stdout.splitlines())}
    assert sorted(drafts) == ["1", "2"]
    assert drafts["1"]["patient"]["name"] == "山田, 太郎"
    assert result.exit_code == 1
    assert "Refused (blank_picture)" in result.stderr
    assert "read me.txt" in result.stderr

    again = runner.invoke(main, ["draft", str(folder / "one")])
    assert again.exit_code == 0
    assert f"Study {drafts['1']['id']}: UNREVIEWED MACHINE DRAFT" in again.stdout
    assert drafts["1"]["report"]["findings"] in again.stdout


@pytest.mark.parametrize(("other", "status"), [(b"A note.", 0), (b"PK\x03\x04 cut short", 1)])
def test_clutter_is_no_failure_but_a_file_that_may_hold_a_study_is(tmp_path, other, status):
    (tmp_path / "good").write_bytes(chest_dicom())
    (tmp_path / "other").write_bytes(other)
    result = CliRunner().invoke(main, ["draft", str(tmp_path), "--json"])
    assert (result.exit_code, len(result.stdout.splitlines())) == (status, 1)
