import pytest
from click.testing import CliRunner

from app.cli import main
from app.imaging.uploads import Upload
from app.settings import Settings
from app.workflow import backup, studies, tokens
from app.workflow.actors import COMMAND_LINE
from app.workflow.arrivals.receiving import receive
from app.workflow.services import Services, load_pipeline, start_decoders
from app.workflow.study_images import preview
from app.workflow.worker import working
from tests.dicom_builder import chest_dicom
from tests.pacs_sender import run_queued_jobs
from tests.servers.process import wait_until


@pytest.fixture
def setting_overrides():
    return {"quiet_period_s": 0}


def back_up(services, folder):
    home = {"CHESTSCRIBE_HOME": str(services.settings.home)}
    return CliRunner().invoke(main, ["backup", str(folder)], env=home)


def after_the_snapshot(monkeypatch, action):
    take_snapshot = backup._take_snapshot

    def interrupted(*arguments):
        monkeypatch.setattr(backup, "_take_snapshot", take_snapshot)
        keys = take_snapshot(*arguments)
        action()
        return keys

    monkeypatch.setattr(backup, "_take_snapshot", interrupted)


def test_a_backup_of_a_busy_install_restores(services, add_study, token_for, tmp_path, monkeypatch):
    study, token = add_study(), token_for("service")
    waiting = chest_dicom(PatientID="WAITING")
    receive(services, COMMAND_LINE, Upload("file", waiting))
    after_the_snapshot(monkeypatch, lambda: run_queued_jobs(services))

    assert back_up(services, tmp_path / "backup").exit_code == 0
    services.settings.home.rename(tmp_path / "lost")

    with Services(Settings(home=tmp_path / "backup", quiet_period_s=0)) as restored:
        for part in (load_pipeline, start_decoders):
            restored.provide(part, services.part(part))
        assert tokens.token_holder(restored, token, None).name == "service"
        assert studies.view_study(restored, COMMAND_LINE, study.id).report == study.report
        assert preview(restored, COMMAND_LINE, study.id, 0).startswith(b"\xff\xd8")
        header = services.decoders.header(Upload("file", waiting))
        assert studies.find_by_uid(restored, header) is None
        with working(restored):
            wait_until(lambda: studies.find_by_uid(restored, header))


def test_a_study_deleted_meanwhile_is_no_fault(services, add_study, tmp_path, monkeypatch):
    study = add_study()
    after_the_snapshot(monkeypatch, lambda: studies.delete_study(services, COMMAND_LINE, study.id))
    assert backup.back_up(services, tmp_path / "backup") == backup.Backup(files=0, missing=[])


def test_a_lost_file_is_reported_and_no_backup_is_overwritten(services, add_study, tmp_path):
    add_study()
    services.images.delete("studies")
    first, second = (back_up(services, tmp_path / "backup") for _ in range(2))
    assert (first.exit_code, second.exit_code) == (1, 1)
    assert "lacks 1 files" in first.output
    assert "new or empty" in second.output
