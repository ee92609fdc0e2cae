"""The operator's side, by way of the `glovebox` command and its --json output."""
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .agent import Agent
from .errors import BadInput, GloveboxError, Refused

Json = dict[str, Any]
AnyPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class SandboxOptions:
    """The options of `glovebox new`. What is left out has that command's default."""
    template: str = ""
    policy: AnyPath = ""
    task: str = ""
    open: str = ""
    allow: Sequence[str] = ()
    read_only: Sequence[str] = ()
    trust: Sequence[str] = ()
    forward: Sequence[int] = ()
    secrets: Sequence[str] = ()
    labels: Sequence[str] = ()
    unattended: bool = False
    screen: tuple[int, int] | None = None
    picture: tuple[int, int] | None = None

    def arguments(self) -> list[str]:
        texts = {"template": self.template, "policy": os.fspath(self.policy), "task": self.task, "open": self.open}
        sizes = {"screen": self.screen, "picture": self.picture}
        lists: dict[str, Sequence[object]] = {"allow": self.allow, "read-only": self.read_only, "trust": self.trust,
                                              "forward": self.forward, "secret": self.secrets, "label": self.labels}
        for name, values in lists.items():
            if isinstance(values, str):
                raise BadInput(f"The values for --{name} must be a list, as in [{values!r}].")
        return [*(f"--{name}={text}" for name, text in texts.items() if text),
                *(f"--{name}={size[0]}x{size[1]}" for name, size in sizes.items() if size),
                *(f"--{name}={value}" for name, values in lists.items() for value in values),
                *(["--unattended"] if self.unattended else [])]


class Engine:
    """This account's engine, which starts when it is first needed. `home` stands for GLOVEBOX_HOME."""

    def __init__(self, program: AnyPath = "glovebox", home: AnyPath | None = None) -> None:
        self._program = os.fspath(program)
        self._environment = None if home is None else {**os.environ, "GLOVEBOX_HOME": os.fspath(home)}

    def create(self, options: SandboxOptions = SandboxOptions()) -> "Sandbox":
        """Returns once the desktop takes input."""
        return Sandbox(self, self.command("new", *options.arguments())[0]["id"])

    def sandboxes(self) -> list["Sandbox"]:
        return [Sandbox(self, sandbox["id"]) for sandbox in self.command("list")]

    def approvals(self) -> list["Approval"]:
        """Those that wait, oldest first."""
        return [Approval(self, card["id"], card["sandbox"], card["headline"], card)
                for card in self.command("approvals")]

    def command(self, *arguments: str) -> list[Json]:
        """Runs any command, and returns the objects that it prints."""
        done = self.run(["--json", *arguments])
        if done.returncode != 0:
            message = done.stderr.decode(errors="replace").strip().removeprefix("glovebox: ")
            raise {2: BadInput, 3: Refused}.get(done.returncode, GloveboxError)(
                message or f"glovebox exited with status {done.returncode}.")
        return [json.loads(line) for line in done.stdout.splitlines()]

    def run(self, arguments: Sequence[str], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs any command, and leaves its status and its output to the caller."""
        try:
            return subprocess.run([self._program, *arguments], input=stdin, env=self._environment, capture_output=True)
        except OSError as problem:
            raise GloveboxError(f"Cannot run {self._program}: {problem.strerror}.") from problem


@dataclass(frozen=True)
class Approval:
    engine: Engine = field(repr=False)
    id: str
    sandbox: str
    headline: str
    card: Mapping[str, Any] = field(repr=False)
    """All of it, as `glovebox approvals --json` prints it. Its texts may come from the agent or the guest."""

    def approve(self) -> None:
        self._decide("approve")

    def deny(self, note: str = "") -> None:
        self._decide("deny", *([f"--note={note}"] if note else []))

    def _decide(self, verb: str, *options: str) -> None:
        self.engine.command(verb, f"--fingerprint={self.card['fingerprint']}", *options, self.id)


@dataclass(frozen=True)
class Sandbox:
    """A `with` block removes it at its end."""
    engine: Engine = field(repr=False)
    id: str

    def agent(self) -> Agent:
        endpoint = self.engine.command("endpoint", self.id)[0]
        return Agent(endpoint["url"], endpoint["token"])

    def exec(self, argv: Sequence[str], root: bool = False, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs a command in the guest as the operator, for a set-up or a check. No rule on commands judges it."""
        if isinstance(argv, str) or not argv:
            raise BadInput("A command is a list of words, as in ['ls', '-l'].")
        options = [*(["--root"] if root else []), *(["--stdin"] if stdin else [])]
        done = self.engine.run(["exec", *options, self.id, "--", *argv], stdin)
        # A check must not take the loss of its sandbox for the command's own failure.
        if done.returncode != 0 and not self.is_running():
            raise GloveboxError(f"Sandbox {self.id} is not running.")
        return done

    def copy_in(self, source: AnyPath, folder: str = "") -> None:
        """Under the policy, into the guest's Downloads unless a folder is named."""
        self.engine.command("cp", os.path.join(".", source), f"{self.id}:{folder}")

    def copy_out(self, path: str, destination: AnyPath) -> None:
        """Under the policy."""
        self.engine.command("cp", f"{self.id}:{path}", os.path.join(".", destination))

    def checkpoint(self) -> str:
        return str(self.engine.command("checkpoint", self.id)[0]["name"])

    def rewind(self, checkpoint: str) -> None:
        self.engine.command("rewind", self.id, checkpoint)

    def fork(self, checkpoint: str) -> "Sandbox":
        return Sandbox(self.engine, self.engine.command("fork", self.id, checkpoint)[0]["id"])

    def approvals(self) -> list[Approval]:
        return [approval for approval in self.engine.approvals() if approval.sandbox == self.id]

    def events(self) -> list[Json]:
        """Its log, which outlives it."""
        return self.engine.command("log", self.id)

    def is_running(self) -> bool:
        return any(one["id"] == self.id and one["state"] == "running" for one in self.engine.command("list"))

    def remove(self) -> None:
        """Does nothing if it has ended already."""
        try:
            self.engine.command("rm", self.id)
        except GloveboxError:
            if self in self.engine.sandboxes():
                raise

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()
