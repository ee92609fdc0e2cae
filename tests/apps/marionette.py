"""The agent's eyes: Firefox's own remote protocol says what is on the page, and where. It gives no input."""
import json
import subprocess
import time
from contextlib import suppress
from typing import Any

from engine import CHECKPOINT, PROGRAM, Engine

PREFERENCES = {
    # Marionette would otherwise change how Firefox handles focus, pop-ups and caches.
    "remote.prefs.recommended": False,
    # A mistyped address goes to no search engine.
    "keyword.enabled": False,
    # The rest spare an emulated CPU, and change no request.
    "layout.frame_rate": 5,
    "javascript.options.baselinejit": False,
    "javascript.options.ion": False,
    "browser.urlbar.maxRichResults": 0,
    "browser.urlbar.quicksuggest.enabled": False,
    "browser.sessionstore.interval": 3_600_000,
    "browser.pagethumbnails.capturing_disabled": True,
    "browser.chrome.site_icons": False,
    "browser.formfill.enable": False,
    "extensions.formautofill.addresses.enabled": False,
    "extensions.formautofill.creditCards.enabled": False,
    "extensions.webcompat.enable_interventions": False,
    "extensions.webcompat.enable_shims": False,
    "places.history.enabled": False,
    "reader.parse-on-load.enabled": False,
}

START_FIREFOX = """
tee $(find ~ -name prefs.js -printf '%%h/user.js ') >/dev/null <<'END'
%s
END
setsid --fork firefox-esr --marionette --remote-allow-system-access about:blank >/dev/null 2>&1
""" % "\n".join(f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())

RELAY = """
until exec 3<>/dev/tcp/127.0.0.1/2828; do sleep 2; done 2>/dev/null
cat <&3 &
exec cat >&3
"""


class MarionetteError(Exception):
    pass


class Marionette:
    def __init__(self, engine: Engine, sandbox: str) -> None:
        self._relay = subprocess.Popen([PROGRAM, "exec", "--stdin", sandbox, "--", "bash", "-c", RELAY],
                                       env=engine.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._receive()
        self._send("WebDriver:NewSession", unhandledPromptBehavior="ignore", pageLoadStrategy="none")
        # The stripes that announce remote control would change how the host reads the address bar.
        self.in_browser('document.documentElement.removeAttribute("remotecontrol")')

    def in_page(self, script: str, *arguments: object) -> Any:
        return self._send("WebDriver:ExecuteScript", script=script, args=arguments)["value"]

    def in_browser(self, script: str) -> Any:
        self._send("Marionette:SetContext", value="chrome")
        try:
            return self.in_page(script)
        finally:
            self._send("Marionette:SetContext", value="content")

    def has_dialog(self) -> bool:
        try:
            self._send("WebDriver:GetAlertText")
        except MarionetteError:
            return False
        return True

    def close(self) -> None:
        self._relay.terminate()
        self._relay.wait()

    def end_session(self) -> None:
        self._send("WebDriver:DeleteSession")
        self.close()

    def _send(self, command: str, **parameters: object) -> Any:
        assert self._relay.stdin
        message = json.dumps([0, 1, command, parameters]).encode()
        self._relay.stdin.write(b"%d:%s" % (len(message), message))
        self._relay.stdin.flush()
        _, _, error, result = self._receive()
        if error:
            raise MarionetteError(f"{error['error']}: {error['message']}")
        return result

    def _receive(self) -> Any:
        assert self._relay.stdout
        size = b""
        while (byte := self._relay.stdout.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox has gone.")
            size += byte
        return json.loads(self._relay.stdout.read(int(size)))


def sandbox_with_firefox(engine: Engine) -> str:
    """Firefox takes long to start, so each trial forks this sandbox's checkpoint."""
    sandbox = engine.run("new", "--template", "desktop").strip()
    engine.run("exec", sandbox, "--", "bash", "-c", START_FIREFOX)
    eyes = Marionette(engine, sandbox)
    # Firefox loads the code for its address bar, and Marionette's for pages, on first use.
    engine.run("act", sandbox, json.dumps({"action": "key", "text": "ctrl+l"}))
    engine.run("act", sandbox, json.dumps({"action": "type", "text": "data:text/html,<input>\n"}))
    for _ in range(100):
        time.sleep(2)
        with suppress(MarionetteError):
            if eyes.in_page('return document.querySelector("input") !== null'):
                break
    eyes.end_session()
    engine.run("checkpoint", sandbox, CHECKPOINT)
    engine.run("exec", sandbox, "--", "bash", "-c", "kill -KILL $(pidof firefox-esr)")
    return sandbox
