import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from app.imaging.codes import Refusal
from app.imaging.decoders import Decoders
from app.imaging.limits import Limits
from app.imaging.reading import read_picture
from app.imaging.uploads import Upload
from tests.dicom_builder import chest_dicom, chest_picture
from tests.imaging import damage


@pytest.fixture(scope="module")
def decoders():
    with Decoders(damage.LIMITS, processes=1) as decoders:
        yield decoders


def test_each_caller_gets_its_own_picture(decoders, tmp_path):
    files = [chest_dicom(np.roll(chest_picture(), shift)) for shift in range(8)]
    (tmp_path / "0").write_bytes(files[0])
    uploads = [Upload("x", source) for source in (tmp_path / "0", *files[1:])]
    with ThreadPoolExecutor(8) as threads:
        for file, radiograph in zip(files, threads.map(decoders.radiograph, uploads), strict=True):
            assert np.array_equal(radiograph.picture, read_picture(file))


def test_a_header_is_found_behind_a_large_element(decoders):
    upload = Upload("x", chest_dicom(ICCProfile=bytes(400_000)))
    assert decoders.header(upload).patient_id == "TEST-1"


def test_a_refused_object_can_still_be_identified(decoders):
    upload = Upload("ct", chest_dicom(Modality="CT"))
    with pytest.raises(Refusal, match="ct: Its modality is CT"):
        decoders.header(upload)
    assert decoders.identify(upload).patient_id == "TEST-1"


def test_a_file_over_the_limit_is_not_read(decoders, tmp_path):
    with (tmp_path / "large").open("wb") as sparse:
        sparse.truncate(Limits().file_bytes + 1)
    with pytest.raises(Refusal, match="large: It is over 128 MB"):
        decoders.radiograph(Upload("large", tmp_path / "large"))


def test_a_killed_process_is_replaced_and_no_file_is_blamed(decoders):
    os.kill(decoders.process_ids[0], signal.SIGKILL)
    assert decoders.radiograph(Upload("x", chest_dicom())).header.rows == 340


def test_a_hang_fails_one_file_only(tmp_path):
    os.mkfifo(tmp_path / "never ends")
    with Decoders(replace(damage.LIMITS, decode_seconds=1.5), processes=1) as decoders:
        with pytest.raises(Refusal, match=r"slow: Decoding it took over 1\.5 seconds"):
            decoders.radiograph(Upload("slow", tmp_path / "never ends"))
        assert decoders.radiograph(Upload("x", chest_dicom())).header.rows == 340


def test_damage_that_libjpeg_would_paint_over_is_refused(decoders, tmp_path, capfd):
    (tmp_path / "plain").write_bytes(chest_dicom())
    subprocess.run(["dcmcjpeg", tmp_path / "plain", tmp_path / "jpeg"], check=True)
    file = (tmp_path / "jpeg").read_bytes()
    with pytest.raises(Refusal, match="damaged"):
        decoders.radiograph(Upload("x", file[:20_000] + b"\xff\xd9" + file[20_002:]))
    assert capfd.readouterr() == ("", "")


def test_damaged_files_are_read_or_refused(decoders, tmp_path):
    seen = damage.outcomes(decoders, damage.good_files(tmp_path), count=200, seed=0)
    assert seen["read"] > 20
    assert seen["damaged_file"] > 20
