"""What every site has: packages, a folder of made-up data, and a server on loopback."""
import os
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from .packages import unpack_debian

PASSWORD = "made-up-Passw0rd"

Command = list[str | Path]
Verbs = dict[str, Callable[..., bool | None]]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Site(ABC):
    name: str
    host: str
    packages: Sequence[str]

    def __init__(self, root: Path) -> None:
        self.root = root
        libraries = f"{root}/usr/lib/x86_64-linux-gnu:{root}/usr/lib"
        self.environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "LD_LIBRARY_PATH": libraries}

    def fetch(self) -> None:
        unpack_debian(self.packages, self.root)

    def place(self, data: Path, port: int) -> None:
        """Comes before all that follows. Those calls may be in different processes, so they share only `data`."""
        self.data, self.port = data, port
        self.environment["HOME"] = str(data)

    @abstractmethod
    def prepare(self) -> None:
        """Fills `data`."""

    @abstractmethod
    def server(self, cleanup: ExitStack) -> Command:
        """Starts what the server relies on, and returns the command that serves `data` on `port`."""

    def verbs(self) -> Verbs:
        """What a scenario may call while no server runs. A question returns its answer."""
        return {}
