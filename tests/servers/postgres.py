import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.servers.process import Process, free_ports


def _program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = str(debian[-1]) if debian else shutil.which(name)
    assert found, "PostgreSQL is missing: run .ci/install-services."
    return found


class Postgres:
    def __init__(self) -> None:
        # It refuses to run as root, and another user cannot enter pytest's folders.
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        user = {"user": "postgres", "cwd": self._folder} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(self._folder, "postgres")
        data = self._folder / "data"
        initdb = [_program("initdb"), "-D", data, "-U", "test", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--locale=C.UTF-8"], check=True, capture_output=True, **user)
        (self.port,) = free_ports(1)
        self._process = Process(
            [_program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", self.port, "-k", ""],
            self._folder / "log",
            **user,
        )

    def __enter__(self) -> "Postgres":
        self.start()
        return self

    def __exit__(self, *_) -> None:
        self.crash()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        self._process.start()
        ready = [_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        self._process.wait_until(lambda: subprocess.run(ready).returncode == 0)

    def crash(self) -> None:
        """No checkpoint is written: the next start replays the write-ahead log."""
        self._process.stop(signal.SIGQUIT)

    def new_database(self) -> str:
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database: str) -> str:
        return f"postgresql://test@127.0.0.1:{self.port}/{database}"
