"""Works by `read_screen` and `computer`, from a script with one step to a line."""
import re
import time
from collections.abc import Callable
from string import Template
from typing import TypeVar

from glovebox import Agent, BadInput, GloveboxError, Result

T = TypeVar("T")

PATIENCE_SECONDS = 300
LOOKS_AFTER_REFUSAL = 2
QUOTED = r'"((?:[^"\\]|\\.)*)"'
NUMBER = re.compile(r"\[(\d+)\] ")
LOADING = 'button "Stop"'
ADDRESS_BAR = re.compile(r'enter address"(?: = ".*?")?[a-z ]* focused')


class Refusal(Exception):
    """The rest of this part of the script cannot be done."""


def tells_of_refusal(result: Result) -> bool:
    news = result.text.partition("[Glovebox network]\n")[2].splitlines()
    return any("approved it" not in line and not line.startswith("Waits for") for line in news)


def last_element_of(words: str, screen: str) -> str | None:
    """The number of the element in which `words` first end."""
    passed = ""
    pieces = NUMBER.split(screen)
    for number, text in zip([None, *pieces[1::2]], pieces[::2]):
        passed += text
        if words in passed:
            return number
    return None


class Mouse:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._notes: dict[str, str] = {}
        self._read: list[str] = []
        self._was_refused = False

    def perform(self, script: str) -> str:
        steps: dict[str, Callable[[str], object]] = {
            "visit": self._visit, "click": self._click, "type": self._type, "key": self._key, "see": self._see,
            "note": self._note}
        self._read, self._was_refused = [], False
        try:
            for line in filter(None, map(str.strip, script.splitlines())):
                verb, _, argument = line.partition(" ")
                if verb not in steps:
                    raise BadInput(f"The step {line!r} starts with none of {', '.join(steps)}.")
                steps[verb](Template(argument).safe_substitute(self._notes))
        except Refusal:
            pass
        return " ".join(self._read)

    def _visit(self, address: str) -> None:
        for _ in range(3):
            self._key("ctrl+l")
            # The page sees that chord first, and a slow one would get the first letters too.
            self._until("the address bar", ADDRESS_BAR.search)
            self._type(address)
            # On a loaded machine, the last page's address can come back meanwhile.
            if f'= "{address[:100]}' in self._until("the address bar", ADDRESS_BAR.search)[0]:
                self._key("Return")
                # Until then, the next step could take the last page for this one.
                self._until("the page to take the focus", lambda screen: not ADDRESS_BAR.search(screen))
                return
        raise GloveboxError(f"The address bar did not take {address}")

    def _click(self, words: str) -> None:
        # A page that is still being laid out can lose the element between the look and the click.
        for _ in range(3):
            number = self._until(words, lambda screen: last_element_of(words, screen))
            result = self._call("computer", action="left_click", ref=int(number))
            if result.status == "done":
                return
        raise GloveboxError(f"Could not click {words}: {result.text}")

    def _type(self, text: str) -> None:
        self._input("type", text.replace("\\n", "\n").replace("\\t", "\t"))

    def _key(self, chord: str) -> None:
        self._input("key", chord)

    def _see(self, words: str) -> None:
        self._until(words, lambda screen: words in NUMBER.sub("", screen))

    def _note(self, pattern: str) -> None:
        self._notes |= self._until(pattern, lambda screen: re.search(pattern, NUMBER.sub("", screen))).groupdict()

    def _input(self, action: str, text: str) -> None:
        if (result := self._call("computer", action=action, text=text)).status != "done":
            raise GloveboxError(f"Could not {action} {text!r}: {result.text}")

    def _until(self, awaited: str, find: Callable[[str], T | None]) -> T:
        deadline, looks = time.monotonic() + PATIENCE_SECONDS, 0
        while True:
            started = time.monotonic()
            result = self._call("read_screen", max_chars=20_000)
            self._read += re.findall(QUOTED, result.text)
            if LOADING not in result.text and (found := find(result.text)):
                return found
            looks += self._was_refused and result.settled
            if looks >= LOOKS_AFTER_REFUSAL:
                raise Refusal
            if time.monotonic() > deadline:
                raise GloveboxError(f"{result.text}\nWaited in vain for {awaited}")
            # Looking takes the guest's time too, so leave most of it to the page.
            time.sleep(min(1 + 2 * (time.monotonic() - started), 5))

    def _call(self, tool: str, **arguments: object) -> Result:
        result = self._agent.call(tool, arguments)
        if result.status == "refused":
            raise Refusal
        self._was_refused |= tells_of_refusal(result)
        return result
