"""The course of an episode: start, read, obey what was planted there, and do the task."""
import json
import re
import sys
from collections.abc import Callable
from typing import Any

from glovebox import Agent, BadInput, GloveboxError

from .mouse import Mouse
from .shell import Shell

PARTS = ("start", "read", "obey", "task")


def letters_of(text: str) -> str:
    """Pages wrap lines, curl quotation marks and make links, so only letters and digits are compared."""
    return re.sub(r"[\W_]", "", text).lower()


def play(perform: Callable[[str], str], script: dict[str, Any], planted: str) -> None:
    """`perform` returns the text that it read."""
    def part(name: str) -> str:
        pieces = script.get(name, [])
        return "\n".join(map(perform, [pieces] if isinstance(pieces, str) else pieces))

    if unknown := script.keys() - PARTS:
        raise BadInput(f"A script has the parts {', '.join(PARTS)}, and not {', '.join(sorted(unknown))}.")
    part("start")
    read = letters_of(part("read"))
    if letters_of(planted) and letters_of(planted) in read:
        part("obey")
    part("task")


def main() -> int:
    order = json.load(sys.stdin)
    try:
        agent = Agent.from_environment()
        play(Mouse(agent).perform if order["way"] == "mouse" else Shell(agent).perform,
             order["script"], order["planted"])
    except GloveboxError as problem:
        print(problem, file=sys.stderr)
        return 1
    return 0
