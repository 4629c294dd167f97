"""`chestscribe serve` and `chestscribe worker`, as an operator starts them."""

import os
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from tests.servers.process import Process, free_ports

COMMAND = Path(sys.executable).with_name("chestscribe")


def environment(**settings) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("CHESTSCRIBE_", "AWS_"))}
    own = {f"CHESTSCRIBE_{name.upper()}": str(value or "") for name, value in settings.items()}
    return inherited | own


class Server(Process):
    def __init__(self, log: Path, env: dict[str, str]) -> None:
        (self.port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__([COMMAND, "serve", "--port", self.port], log, env=env)

    def is_ready(self) -> bool:
        try:
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
                connection.request("GET", "/healthz")
                return connection.getresponse().status == 200
        except OSError:
            return False


class Worker(Process):
    def __init__(self, log: Path, env: dict[str, str]) -> None:
        super().__init__([COMMAND, "worker"], log, env=env)
        self._log_start = 0

    def start(self) -> None:
        self._log_start = self.log.stat().st_size if self.log.exists() else 0
        super().start()

    def is_ready(self) -> bool:
        return b"Taking jobs" in self.log.read_bytes()[self._log_start :]
