"""What a task is, and the steps that tasks are written in. A control is a CSS selector and some of its text."""
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from desktop import Desktop, Stuck

Step = Callable[[Desktop], object]


@dataclass
class Reading:
    """Changes nothing that a user would call a change. Its last step sees that the page did its job."""
    name: str
    steps: Sequence[Step]


@dataclass
class Idling:
    """Leaves the page alone for some minutes between `steps` and `then`."""
    name: str
    steps: Sequence[Step]
    then: Sequence[Step]


@dataclass
class Effect:
    name: str
    by: Literal["mouse", "keyboard", "program"]
    steps: Sequence[Step]
    happened: Callable[[], bool]
    """Asks the application's own data."""
    card_names: Sequence[str] = ()
    after_refusal: Sequence[Step] = ()
    """If there are any, the first try is refused, and these try again from the page as the refusal left it."""


@dataclass
class Editing:
    """Types for some minutes between `steps` and `then`, which saves."""
    name: str
    steps: Sequence[Step]
    then: Sequence[Step]
    saved_text: Callable[[], str]


Task = Reading | Idling | Effect | Editing


def visit(path: str) -> Step:
    return lambda desktop: desktop.visit(path)


def unless_shown(selector: str, text: str, step: Step) -> Step:
    """Spares the emulated browser a page load."""
    return lambda desktop: desktop.until("the page", lambda: [desktop.shows(selector, text)])[0] or step(desktop)


def click(selector: str, text: str = "", action: str = "left_click") -> Step:
    return lambda desktop: desktop.agent.computer(action, coordinate=desktop.locate(selector, text))


def drag(source: tuple[str, str], target: tuple[str, str]) -> Step:
    def step(desktop: Desktop) -> None:
        (x, y), (end_x, end_y) = desktop.locate(*source), desktop.locate(*target)
        desktop.agent.computer("left_mouse_down", coordinate=[x, y])
        for point in [x - 20, y], [end_x + 10, end_y], [end_x, end_y]:
            desktop.agent.computer("mouse_move", coordinate=point)
        desktop.agent.computer("left_mouse_up")

    return step


def confirm() -> Step:
    """Clicks OK in the browser's own dialog."""
    return Desktop.confirm


def write(text: str) -> Step:
    return lambda desktop: desktop.type(text)


def press(chord: str) -> Step:
    return lambda desktop: desktop.key(chord)


def fill(selector: str, text: str) -> Step:
    """Replaces a field's text."""
    return lambda desktop: [step(desktop) for step in (click(selector), press("ctrl+a"), write(text))]


def see(selector: str, text: str = "") -> Step:
    return lambda desktop: desktop.until(f"{selector} to show {text!r}", lambda: desktop.shows(selector, text))


def see_no(selector: str, text: str = "") -> Step:
    return lambda desktop: desktop.until(f"{selector} {text} to go", lambda: not desktop.shows(selector, text))


def pause(seconds: float) -> Step:
    return lambda desktop: time.sleep(seconds)


def shell(command: str, prints: str = "") -> Step:
    def step(desktop: Desktop) -> None:
        result = desktop.agent.bash(command)
        if prints not in result.get("stdout", ""):
            raise Stuck(f"the command did not print {prints!r}: {str(result)[:500]}")

    return step
