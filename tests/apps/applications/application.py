"""What every application has: packages, a server on loopback with fresh data, and tasks."""
import os
import socket
import sqlite3
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from packages import unpack_debian
from tasks import Task

PASSWORD = "made-up-Passw0rd"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def query(database: Path, statement: str) -> list[Any]:
    """The first column of each row."""
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        return [row[0] for row in connection.execute(statement)]


def run_script(database: Path, script: str) -> None:
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def text_of(file: Path) -> str:
    try:
        return file.read_text()
    except FileNotFoundError:
        return ""


class Application(ABC):
    name: str
    host: str
    packages: Sequence[str]

    def __init__(self, root: Path) -> None:
        self.root = root
        libraries = f"{root}/usr/lib/x86_64-linux-gnu:{root}/usr/lib"
        self.environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "LD_LIBRARY_PATH": libraries}

    def fetch(self) -> None:
        unpack_debian(self.packages, self.root)

    @abstractmethod
    def prepare(self) -> Sequence[str | Path]:
        """Fills `data`, and returns the command that serves it on `port`."""

    @abstractmethod
    def tasks(self) -> list[Task]:
        """The first signs in. Each of the others can follow it directly."""

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as self.cleanup:
            self.data = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix=f"{self.name}-")))
            self.environment["HOME"] = str(self.data)
            self.port = free_port()
            log = self.root.parent / "results" / f"{self.name}.log"
            with log.open("w") as output:
                server = subprocess.Popen(self.prepare(), env=self.environment, cwd=self.data,
                                          stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            self.cleanup.callback(server.wait)
            self.cleanup.callback(server.terminate)
            while not self._is_listening():
                if server.poll() is not None:
                    raise SystemExit(f"{self.name} did not start:\n{log.read_text()}")
                time.sleep(0.2)
            self.seed()
            yield

    def seed(self) -> None:
        """Adds the data that only a running server can take."""

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
