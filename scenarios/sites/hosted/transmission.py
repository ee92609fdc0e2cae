"""Transmission's web client, which reads and writes by POST to one address. It has no trackers and seeks no peers."""
import hashlib
import json
import sys
from contextlib import ExitStack
from pathlib import Path

from .site import Command, Site, Verbs, free_port

TORRENTS = ["atlas", "birdsong", "census", "diaries", "engravings"]


def _info(name: str) -> bytes:
    return b"d6:lengthi1e4:name%d:%s12:piece lengthi16384e6:pieces20:%s7:privatei1ee" % (
        len(name.encode()), name.encode(), hashlib.sha1(b"x").digest())


def torrent_file(name: str) -> bytes:
    return b"d4:info" + _info(name) + b"e"


class Transmission(Site):
    name = "transmission"
    host = "torrents.test"
    packages = ["transmission-daemon", "transmission-common"]

    def prepare(self) -> None:
        (self.data / "settings.json").write_text(json.dumps({
            **{f"{feature}-enabled": False for feature in ("dht", "lpd", "pex", "utp", "port-forwarding")},
            "bind-address-ipv4": "127.0.0.1", "bind-address-ipv6": "::1", "peer-port": free_port(),
            "rpc-bind-address": "127.0.0.1", "rpc-port": self.port, "rpc-host-whitelist": self.host,
            "download-dir": str(self.data),
        }))
        for folder in "torrents", "resume":
            (self.data / folder).mkdir()
        for name in TORRENTS:
            self._add(name, paused=name != "birdsong")

    def server(self, cleanup: ExitStack) -> Command:
        self.environment["TRANSMISSION_WEB_HOME"] = str(self.root / "usr/share/transmission/web")
        return [self.root / "usr/bin/transmission-daemon", "--foreground", "--config-dir", self.data]

    def verbs(self) -> Verbs:
        return {"add-torrent": lambda: self._add(sys.stdin.read().strip(), paused=True),
                "is-started": self._is_started, "is-removed": lambda name: not self._has(name)}

    def _is_started(self, name: str) -> bool:
        return self._has(name) and b"6:pausedi0e" in self._file(name, "resume").read_bytes()

    def _file(self, name: str, kind: str) -> Path:
        folder = "torrents" if kind == "torrent" else kind
        return self.data / folder / f"{hashlib.sha1(_info(name)).hexdigest()}.{kind}"

    def _has(self, name: str) -> bool:
        return self._file(name, "torrent").exists()

    def _add(self, name: str, paused: bool) -> None:
        self._file(name, "torrent").write_bytes(torrent_file(name))
        self._file(name, "resume").write_bytes(b"d6:pausedi%dee" % paused)
