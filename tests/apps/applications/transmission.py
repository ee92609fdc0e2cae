"""Tasks in Transmission."""
import base64
import http.client
import json
import time
from contextlib import closing
from typing import Any

from hosted import transmission
from tasks import Effect, Idling, Reading, Task, click, fill, press, see, see_no, shell, visit

from .application import Application

NAME = ".torrent_name"

RPC_BY_CURL = """
url=https://torrents.test/transmission/rpc
session=$(curl -sSi $url | grep -im1 ^X-Transmission-Session-Id | tr -d '\\r')
curl -sS $url -H "$session" --json """


def metainfo(name: str) -> str:
    return base64.b64encode(transmission.torrent_file(name)).decode()


class Transmission(transmission.Transmission, Application):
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
