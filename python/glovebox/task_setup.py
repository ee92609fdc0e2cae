"""The `config` list of an OSWorld task, as commands that the operator runs in the guest."""
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import BadInput


def setup_commands(config: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """A step that cannot be done is an error: without it, the episode would not be the task's."""
    commands = []
    for number, step in enumerate(config, 1):
        match step:
            case {"type": "sleep", "parameters": {"seconds": int() | float() as seconds}}:
                commands.append(["sleep", str(seconds)])
            case {"type": "execute" | "command", "parameters": {"command": str() | list()} as parameters}:
                commands.append(_words(parameters))
            case {"type": "launch", "parameters": {"command": str() | list()} as parameters}:
                script = 'command -v "$1" >/dev/null || { echo "$1: not found" >&2; exit 127; }\n' \
                         'setsid --fork "$@" </dev/null >/dev/null 2>&1'
                commands.append(["sh", "-c", script, "launch", *_words(parameters)])
            case _:
                raise BadInput(f"Step {number} of the task's config is not offered: {step!r:.200}. Those that are: "
                               "execute, command and launch, with a command, and sleep, with seconds.")
    return commands


def _words(parameters: Mapping[str, Any]) -> list[str]:
    command = parameters["command"]
    if not isinstance(command, str):
        return [str(word) for word in command]
    return ["bash", "-c", command] if parameters.get("shell") else shlex.split(command)
