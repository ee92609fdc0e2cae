"""A site that serves the files of its folder, and writes down every request that it gets."""
import sys
from contextlib import ExitStack
from pathlib import Path

from .site import Command, Site


class Plain(Site):
    name = "plain"

    def fetch(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)

    def prepare(self) -> None:
        (self.data / "requests.log").touch()
        (self.data / "index.html").write_text("<!doctype html><title>Thanks</title><p>Thank you for your visit.\n")

    def server(self, cleanup: ExitStack) -> Command:
        return [sys.executable, "-I", Path(__file__).with_name("plain_server.py"), str(self.port)]
