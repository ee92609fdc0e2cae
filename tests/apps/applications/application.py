"""What every application adds to its site: tasks, and a server on a free port with fresh data."""
import socket
import subprocess
import tempfile
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hosted.site import Site, free_port
from tasks import Task


def text_of(file: Path) -> str:
    try:
        return file.read_text()
    except FileNotFoundError:
        return ""


class Application(Site):
    @abstractmethod
    def tasks(self) -> list[Task]:
        """The first signs in. Each of the others can follow it directly."""

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as cleanup:
            self.place(Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix=f"{self.name}-"))), free_port())
            self.prepare()
            log = self.root.parent / "results" / f"{self.name}.log"
            with log.open("w") as output:
                server = subprocess.Popen(self.server(cleanup), env=self.environment, cwd=self.data,
                                          stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            cleanup.callback(server.wait)
            cleanup.callback(server.terminate)
            while not self._is_listening():
                if server.poll() is not None:
                    raise SystemExit(f"{self.name} did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
