"""The agent's side: one sandbox's REST routes, which cannot answer an approval."""
import base64
import http.client
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote, unquote, urlsplit

from .errors import BadInput, GloveboxError

Status = Literal["done", "bad_input", "failed", "refused", "cancelled", "pending", "running"]
Dialect = Literal["anthropic", "openai", "gemini"]


@dataclass(frozen=True)
class Result:
    """How a tool call went. Its texts may quote the guest."""
    status: Status
    text: str = ""
    screenshot: bytes | None = field(default=None, repr=False)
    settled: bool = True
    handle: str | None = None
    """Set while the call is pending or running, for `Agent.resume`."""
    stdout: str = ""
    stderr: str = ""
    exit: int | None = None


@dataclass(frozen=True)
class Reply:
    """The answer to a model's own tool calls."""
    body: Any
    """In the vendor's format, to be given to the model."""
    status: Status
    message: str
    must_stop: bool
    """The model's safety check was not approved, so the conversation has to end."""


class Agent:
    def __init__(self, url: str, token: str) -> None:
        self._url = urlsplit(url)
        self._token = token
        if self._url.scheme != "http" or not self._url.netloc:
            raise BadInput(f"{url!r} is no sandbox's address. `glovebox endpoint ID` prints one.")

    @classmethod
    def from_environment(cls) -> "Agent":
        """The sandbox that `glovebox run` gave to this program."""
        try:
            return cls(os.environ["GLOVEBOX_URL"], os.environ["GLOVEBOX_TOKEN"])
        except KeyError as name:
            raise BadInput(f"The variable {name} is not set. Start this program with `glovebox run`.") from None

    def screenshot(self) -> bytes:
        """The exact picture, as a PNG."""
        return self._send("GET", "screenshot")[0]

    def computer(self, action: str, **fields: object) -> Result:
        return self.call("computer", {"action": action, **fields})

    def bash(self, command: str, timeout: float = 120) -> Result:
        return self.call("bash", {"command": command, "timeout": timeout})

    def call(self, tool: str, arguments: Mapping[str, object], wait: float | None = None) -> Result:
        """Waits for as long as a person takes to decide, or for `wait` seconds."""
        return self._result(f"tools/{quote(tool, safe='')}", dict(arguments), wait)

    def resume(self, handle: str, wait: float | None = None) -> Result:
        """Goes on waiting for a pending or running call."""
        return self._result(f"calls/{quote(handle, safe='')}", {}, wait)

    def act(self, dialect: Dialect, calls: object) -> Reply:
        """Performs a model's output, as the vendor's API gave it."""
        body, headers = self._send("POST", f"act/{quote(dialect, safe='')}", calls)
        status: Any = headers["Glovebox-Status"]
        return Reply(json.loads(body), status, unquote(headers.get("Glovebox-Message", "")), "Glovebox-Stop" in headers)

    def _result(self, route: str, arguments: object, wait: float | None) -> Result:
        answer = json.loads(self._send("POST", route if wait is None else f"{route}?wait={wait:f}", arguments)[0])
        picture = base64.b64decode(answer["image"]) if "image" in answer else None
        others = {name: answer[name] for name in ("settled", "handle", "stdout", "stderr", "exit") if name in answer}
        return Result(answer["status"], answer["text"], picture, **others)

    def _send(self, method: str, route: str, body: object = None) -> tuple[bytes, http.client.HTTPMessage]:
        # urllib would hand the token to whatever proxy the environment names.
        connection = http.client.HTTPConnection(self._url.netloc)
        try:
            connection.request(method, f"{self._url.path}/{route}", None if body is None else json.dumps(body),
                               {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"})
            response = connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException) as problem:
            raise GloveboxError(f"The engine at {self._url.netloc} did not answer: {problem}") from problem
        finally:
            connection.close()
        if response.status < 300:
            return content, response.headers
        try:
            message = json.loads(content)["error"]["message"]
        except (ValueError, LookupError, TypeError):
            message = f"{self._url.netloc} answered with status {response.status}, and is no engine."
        raise (BadInput if response.status in (400, 404, 413) else GloveboxError)(message)
