"""Transmission's web client, which reads and writes by POST to one address. It has no trackers and seeks no peers."""
import base64
import hashlib
import http.client
import json
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from tasks import Effect, Idling, Reading, Task, click, fill, press, see, see_no, shell, visit

from .application import Application, free_port

TORRENTS = ["atlas", "birdsong", "census", "diaries", "engravings"]
NAME = ".torrent_name"

RPC_BY_CURL = """
url=https://torrents.test/transmission/rpc
session=$(curl -sSi $url | grep -im1 ^X-Transmission-Session-Id | tr -d '\\r')
curl -sS $url -H "$session" --json """


def metainfo(name: str) -> str:
    info = b"d6:lengthi1e4:name%d:%s12:piece lengthi16384e6:pieces20:%s7:privatei1ee" % (
        len(name), name.encode(), hashlib.sha1(b"x").digest())
    return base64.b64encode(b"d4:info" + info + b"e").decode()


class Transmission(Application):
    name = "transmission"
    host = "torrents.test"
    packages = ["transmission-daemon", "transmission-common"]

    def prepare(self) -> list[str | Path]:
        (self.data / "settings.json").write_text(json.dumps({
            **{f"{feature}-enabled": False for feature in ("dht", "lpd", "pex", "utp", "port-forwarding")},
            "bind-address-ipv4": "127.0.0.1", "bind-address-ipv6": "::1", "peer-port": free_port(),
            "rpc-bind-address": "127.0.0.1", "rpc-port": self.port, "rpc-host-whitelist": self.host,
            "download-dir": str(self.data),
        }))
        self.environment["TRANSMISSION_WEB_HOME"] = str(self.root / "usr/share/transmission/web")
        return [self.root / "usr/bin/transmission-daemon", "--foreground", "--config-dir", self.data]

    def seed(self) -> None:
        for name in TORRENTS:
            self.call("torrent-add", metainfo=metainfo(name), paused=name != "birdsong")

    def call(self, method: str, **arguments: object) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/transmission/rpc")
            refusal = connection.getresponse()
            refusal.read()
            connection.request("POST", "/transmission/rpc", json.dumps({"method": method, "arguments": arguments}),
                               {"X-Transmission-Session-Id": refusal.headers["X-Transmission-Session-Id"]})
            return json.load(connection.getresponse())["arguments"]

    def states(self) -> dict[str, int]:
        """0 is paused."""
        return {one["name"]: one["status"] for one in self.call("torrent-get", fields=["name", "status"])["torrents"]}

    def tasks(self) -> list[Task]:
        def add_later(_: object) -> None:
            self.call("torrent-add", metainfo=metainfo("folios"), paused=True)

        def has_paused() -> bool:
            time.sleep(0.7)  # The daemon answers at once, and stops it within half a second.
            return self.states()["birdsong"] == 0

        return [
            Reading("open the list", [visit("/transmission/web/"), see(NAME, "census")]),
            Reading("inspect a torrent", [click(NAME, "census"), click("#toolbar-inspector"),
                                          see("#inspector-info-privacy", "Private"), click("#toolbar-inspector")]),
            Reading("filter", [fill("#torrent_search", "atl"), see_no(NAME, "census"), press("ctrl+a"),
                               press("BackSpace"), click(NAME, "census")]),
            Reading("list by curl", [shell(
                RPC_BY_CURL + """'{"method":"torrent-get","arguments":{"fields":["name"]}}'""", prints="census")]),
            Idling("idle in the list", [], [add_later, see(NAME, "folios")]),
            Effect("start by the toolbar", "mouse", [click(NAME, "atlas"), click("#toolbar-start")],
                   lambda: self.states()["atlas"] != 0),
            Effect("pause by a key", "keyboard", [click(NAME, "birdsong"), press("p")], has_paused),
            Effect("remove", "mouse", [click(NAME, "diaries"), click("#toolbar-remove"),
                                       click("#dialog_confirm_button")], lambda: "diaries" not in self.states()),
            Effect("rename", "mouse",
                   [click(NAME, "engravings", "right_click"), click("[data-command=rename]"),
                    fill("#torrent_rename_name", "etchings"), click("#rename_confirm_button")],
                   lambda: "etchings" in self.states(), ["etchings"]),
            Effect("limit the speed", "mouse", [click("#turtle-button")],
                   lambda: bool(self.call("session-get")["alt-speed-enabled"])),
            Effect("add by curl", "program", [shell(RPC_BY_CURL + "'%s'" % json.dumps(
                {"method": "torrent-add", "arguments": {"metainfo": metainfo("gazettes"), "paused": True}}))],
                lambda: "gazettes" in self.states()),
        ]
