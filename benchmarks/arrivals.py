"""What a study costs from STOW-RS to its stored draft, in a real server: the figures for sizing.

Each study is two uncompressed 2828 x 2320 files. The yardstick writes and syncs the same bytes.
"""

import io
import json
import os
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pydicom
from pydicom import Dataset, uid

from benchmarks.imaging import median_ms, write_full_size
from benchmarks.server import running_server

_WARM_UP = 3
_BOUNDARY = "a-boundary-that-no-radiograph-holds"


def stow_body(views: list[Dataset]) -> bytes:
    body, study_uid = io.BytesIO(), uid.generate_uid()
    for view in views:
        view.StudyInstanceUID, view.SOPInstanceUID = study_uid, uid.generate_uid()
        body.write(f"--{_BOUNDARY}\r\nContent-Type: application/dicom\r\n\r\n".encode())
        view.save_as(body)
        body.write(b"\r\n")
    return body.getvalue() + f"--{_BOUNDARY}--\r\n".encode()


def serve_studies(home: Path, views: list[Dataset], count: int) -> tuple[float, list[float]]:
    """The CPU seconds of a server's whole life, decoders included, and each acknowledgement's."""
    content_type = f'multipart/related; type="application/dicom"; boundary={_BOUNDARY}'
    before, waits = os.times(), []
    with running_server(home, quiet_period_s="1") as server:
        client = server.connect()
        for _ in range(count):
            body, started = stow_body(views), time.perf_counter()
            client.post("/dicom-web/studies", body, content_type)
            waits.append(time.perf_counter() - started)
        while arrivals := json.loads(client.get("/api/arrivals")):
            assert "refused" not in json.dumps(arrivals), arrivals
            time.sleep(0.3)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), waits


def write_and_sync(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        os.fsync(file.fileno())


def size_of(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.glob(pattern) if path.is_file())


@click.command(help=__doc__)
@click.option("--studies", default=30, show_default=True)
def main(studies: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        sample = write_full_size(folder / "sample.dcm", uid.ExplicitVRLittleEndian)
        views: list[Dataset] = [pydicom.dcmread(sample), pydicom.dcmread(sample)]
        views[1].PixelData = (views[1].pixel_array[:, ::-1]).tobytes()
        body = stow_body(views)
        yardstick_ms = median_ms(lambda: write_and_sync(folder / "bare", body), 5)
        idle_s, _ = serve_studies(folder / "few", views, _WARM_UP)
        busy_s, waits = serve_studies(folder / "many", views, _WARM_UP + studies)

        def each(pattern: str) -> float:
            return (size_of(folder / "many", pattern) - size_of(folder / "few", pattern)) / studies

        wait_ms = statistics.median(waits[_WARM_UP:]) * 1000
        print(f"yardstick       {yardstick_ms:8.0f} ms")
        print(f"acknowledged in {wait_ms:8.0f} ms, {wait_ms / yardstick_ms:.1f} x the yardstick")
        print(f"CPU time        {(busy_s - idle_s) / studies * 1000:8.0f} ms a study")
        print(f"images          {each('images/**/*') / 10**6:8.1f} MB a study")
        print(f"database        {each('chestscribe.db') / 1000:8.1f} kB a study")


if __name__ == "__main__":
    main()
