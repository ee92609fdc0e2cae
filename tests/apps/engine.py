"""The real `glovebox` program in a temporary home, as its operator and as an agent see it."""
import json
import os
import socket
import struct
import subprocess
import threading
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("GLOVEBOX_PROGRAM", str(CHECKOUT / "build/bin/glovebox"))
CHECKPOINT = "firefox"


def _shared_images() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    usual = Path("/var/lib/glovebox") if os.geteuid() == 0 else cache / "glovebox"
    return Path(os.environ.get("GLOVEBOX_HOME") or usual).resolve() / "images"


class Engine:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.environment = {**os.environ, "GLOVEBOX_HOME": str(home)}
        (home / "images").symlink_to(_shared_images())
        (home / "engine.toml").write_text("spares = 0")

    def run(self, *arguments: str) -> str:
        done = subprocess.run([PROGRAM, *arguments], env=self.environment, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"glovebox {' '.join(arguments)}: {done.stderr}")
        return done.stdout

    def fork(self, parent: str, host: str, port: int) -> str:
        """`standard` and a map, which opens nothing: the site is asked for like any other."""
        policy = self.home / f"{host}.toml"
        policy.write_text(f'extends = "standard"\n[network.map]\n"{host}" = "http://127.0.0.1:{port}"\n')
        sandbox = self.run("fork", parent, CHECKPOINT).strip()
        self.run("policy", "reload", sandbox, str(policy))
        return sandbox

    def stop(self) -> None:
        self.run("stop")


class Operator:
    """A client of docs/reference/operator-protocol.md."""

    def __init__(self, engine: Engine) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(str(next(engine.home.glob("*/operator.sock"))))
        self._reader = self._socket.makefile("rb")
        self._lock = threading.Lock()
        self._calls = 0
        self.call("hello", protocol=1, client="cli")

    def call(self, method: str, **params: object) -> Json:
        return self.call_with_blob(method, **params)[0]

    def call_with_blob(self, method: str, **params: object) -> tuple[Json, bytes]:
        with self._lock:
            self._calls += 1
            request = json.dumps({"id": self._calls, "method": method, "params": params}).encode()
            self._socket.sendall(struct.pack(">II", len(request), 0) + request)
            while True:
                json_size, blob_size = struct.unpack(">II", self._reader.read(8))
                reply, blob = json.loads(self._reader.read(json_size)), self._reader.read(blob_size)
                if "error" in reply:
                    raise RuntimeError(f"{method}: {reply['error']['message']}")
                if "result" in reply:
                    return reply["result"], blob


class Agent:
    """Calls tools over REST, and keeps what it is told."""

    def __init__(self, endpoint: Json) -> None:
        self._endpoint = endpoint
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.told: list[str] = []

    def computer(self, action: str, **fields: object) -> Json:
        return self._call("computer", {"action": action, **fields})

    def bash(self, command: str) -> Json:
        return self._call("bash", {"command": command, "timeout": 600})

    def _call(self, tool: str, fields: Json) -> Json:
        request = urllib.request.Request(f"{self._endpoint['url']}/tools/{tool}", json.dumps(fields).encode(),
                                         {"Authorization": f"Bearer {self._endpoint['token']}"})
        with self._opener.open(request) as response:
            result: Json = json.load(response)
        self.told.append(json.dumps({key: value for key, value in result.items() if key != "image"}))
        return result
