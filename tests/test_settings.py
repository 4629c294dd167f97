import re
from pathlib import Path

from app.settings import Settings, load_settings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"


def test_the_docs_list_every_setting_and_each_numbers_default():
    documented = dict(re.findall(r"^\| `CHESTSCRIBE_(\w+)` \| (.*?) \|", PAGE.read_text(), re.M))
    assert set(documented) == {name.upper() for name in Settings.model_fields}
    for name, value in Settings():
        if type(value) in (int, float):
            assert float(documented[name.upper()]) == value, name


def test_values_are_read_as_people_write_them(monkeypatch):
    monkeypatch.setenv("CHESTSCRIBE_HOME", "~/reading room")
    monkeypatch.setenv("CHESTSCRIBE_DEVICE", "CPU ")
    monkeypatch.setenv("CHESTSCRIBE_DICOM_PORT", "")
    settings = load_settings()
    assert settings.home == Path.home() / "reading room"
    assert (settings.device, settings.dicom_port) == ("cpu", None)
