from pathlib import Path

from app.imaging.codes import RefusalCode, WarningCode


def test_every_code_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "input.md").read_text()
    assert [code for code in (*RefusalCode, *WarningCode) if f"`{code}`" not in page] == []
