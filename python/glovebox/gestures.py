"""What each of pyautogui's functions means in the terms of the `computer` tool."""
import inspect
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .errors import BadInput
from .script import MAX_STATEMENTS, Call, read_calls, unfenced


@dataclass(frozen=True)
class Place:
    """A coordinate that is None is the pointer's."""
    x: int | None
    y: int | None
    is_offset: bool = False

    def needs_pointer(self) -> bool:
        return self.is_offset or self.x is None or self.y is None

    def seen_from(self, x: int, y: int) -> list[int]:
        if self.is_offset:
            return [x + (self.x or 0), y + (self.y or 0)]
        return [x if self.x is None else self.x, y if self.y is None else self.y]


@dataclass(frozen=True)
class Gesture:
    action: str
    """One of the `computer` tool's, key_down or key_up, or one of OSWorld's words WAIT, DONE and FAIL."""
    fields: dict[str, object] = field(default_factory=dict)
    place: Place | None = None


def parse(untrusted: str) -> list[Gesture]:
    """All of the text or, with BadInput, none of it."""
    text = unfenced(untrusted)
    if text in ("WAIT", "DONE", "FAIL"):
        return [Gesture(text)]
    every = itertools.chain.from_iterable(map(_gestures_of, read_calls(text)))
    gestures = list(itertools.islice(every, MAX_STATEMENTS + 1))
    if not gestures or len(gestures) > MAX_STATEMENTS:
        raise BadInput(f"An action must do something, and at most {MAX_STATEMENTS} things.")
    return gestures


def _gestures_of(call: Call) -> Iterator[Gesture]:
    if call.function not in _FUNCTIONS:
        raise BadInput(f"Line {call.line}: {call.function[:100]} is not offered.")
    function = _FUNCTIONS[call.function]
    keywords = {name: value for name, value in call.keywords.items() if name not in ("_pause", "logScreenshot")}
    try:
        inspect.signature(function).bind(*call.arguments, **keywords)
    except TypeError as problem:
        raise BadInput(f"Line {call.line}: {call.function}: {problem}.") from None
    try:
        yield from function(*call.arguments, **keywords)
    except BadInput as problem:
        raise BadInput(f"Line {call.line}: {call.function}: {problem}") from None


def _number(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e9:
        raise BadInput(f"{name} must be a number.")
    return value


def _count(value: object, name: str) -> int:
    if not 0 <= _number(value, name) <= MAX_STATEMENTS:
        raise BadInput(f"{name} must be from 0 to {MAX_STATEMENTS}.")
    return int(_number(value, name))


def _place(x: object, y: object, is_offset: bool = False) -> Place | None:
    if isinstance(x, list) and len(x) == 2 and y is None:
        x, y = x
    if x is None and y is None:
        return None
    numbers = [None if value is None else _number(value, name) for value, name in ((x, "x"), (y, "y"))]
    # Some models answer in fractions of the screen, which would all land in its corner.
    if not is_offset and any(number is not None and 0 < number < 1 for number in numbers):
        raise BadInput("coordinates are pixels, and not fractions of the screen.")
    across, down = (None if number is None else int(number) for number in numbers)
    return Place(across, down, is_offset)


def _button(value: object, offered: tuple[str, ...] = ("left", "middle", "right")) -> str:
    name = {"primary": "left", "secondary": "right"}.get(value, value.lower()) if isinstance(value, str) else ""
    if name not in offered:
        raise BadInput(f"button must be {' or '.join(offered)}.")
    return name


# The engine knows pyautogui's other names.
_KEY_NAMES = {"+": "plus", " ": "space", "\n": "Return", "\r": "Return", "\t": "Tab", "\b": "BackSpace",
              "prntscrn": "Print", "prtscr": "Print", "optionleft": "alt", "optionright": "AltRight",
              "volumeup": "XF86AudioRaiseVolume", "volumedown": "XF86AudioLowerVolume", "volumemute": "XF86AudioMute",
              "browserback": "XF86Back", "browserforward": "XF86Forward", "browserrefresh": "XF86Refresh",
              **{f"num{digit}": f"KP_{digit}" for digit in range(10)}}


def _keys(value: object) -> list[str]:
    keys = value if isinstance(value, list) else [value]
    if not all(isinstance(key, str) and key for key in keys):
        raise BadInput("a key's name must be a text.")
    return [_KEY_NAMES.get(key.lower(), key) for key in keys]


# The parameters have pyautogui's names and order. Those for the pace of a movement or of typing are ignored.

def _click(x: object = None, y: object = None, clicks: object = 1, interval: object = 0, button: object = "left",
           duration: object = 0) -> Iterator[Gesture]:
    name, count = _button(button), _count(clicks, "clicks")
    if name == "left" and count in (2, 3):
        yield Gesture("double_click" if count == 2 else "triple_click", place=_place(x, y))
    else:
        yield from [Gesture(f"{name}_click", place=_place(x, y))] * count


def _clicks(count: int) -> Callable[..., Iterator[Gesture]]:
    return lambda x=None, y=None, interval=0, button="left", duration=0: _click(x, y, count, button=button)


def _click_with(button: str) -> Callable[..., Iterator[Gesture]]:
    return lambda x=None, y=None, interval=0, duration=0: _click(x, y, button=button)


def _set_button(action: str) -> Callable[..., Iterator[Gesture]]:
    def set_button(x: object = None, y: object = None, button: object = "left",
                   duration: object = 0) -> Iterator[Gesture]:
        _button(button, ("left",))
        yield Gesture(action, place=_place(x, y))

    return set_button


def _travel(action: str, place: Place | None, button: object = "left") -> Iterator[Gesture]:
    _button(button, ("left",))
    yield Gesture(action, place=place or Place(None, None))


def _scroll(positive: str, negative: str) -> Callable[..., Iterator[Gesture]]:
    def scroll(clicks: object, x: object = None, y: object = None) -> Iterator[Gesture]:
        notches = int(_number(clicks, "clicks"))
        yield Gesture("scroll", {"scroll_direction": positive if notches > 0 else negative,
                                 "scroll_amount": _count(abs(notches), "the number of notches")}, _place(x, y))

    return scroll


def _press(keys: object, presses: object = 1, interval: object = 0) -> Iterator[Gesture]:
    names, count = _keys(keys), _count(presses, "presses")
    if len(names) == 1 and count > 0:
        yield Gesture("key", {"text": names[0], "repeat": count})
    else:
        yield from (Gesture("key", {"text": name}) for _ in range(count) for name in names)


def _write(message: object, interval: object = 0) -> Iterator[Gesture]:
    if isinstance(message, list):
        yield from _press(message)
    elif not isinstance(message, str):
        raise BadInput("message must be a text or a list of keys.")
    elif message:
        yield Gesture("type", {"text": message})


def _hotkey(*keys: object, interval: object = 0) -> Iterator[Gesture]:
    names = _keys(keys[0] if len(keys) == 1 else list(keys))
    if not names:
        raise BadInput("no key is named.")
    yield Gesture("key", {"text": "+".join(names)})


def _set_keys(action: str) -> Callable[..., Iterator[Gesture]]:
    return lambda key: (Gesture(action, {"key": name}) for name in _keys(key))


def _sleep(seconds: object = 1) -> Iterator[Gesture]:
    yield Gesture("wait", {"duration": _number(seconds, "seconds")})


def _terminate(status: object = "success", answer: object = "") -> Iterator[Gesture]:
    yield Gesture("DONE" if status == "success" else "FAIL")


_SPELLINGS: dict[str, Callable[..., Iterator[Gesture]]] = {
    "pyautogui.click": _click,
    "pyautogui.leftClick": _click_with("left"),
    "pyautogui.middleClick": _click_with("middle"),
    "pyautogui.rightClick": _click_with("right"),
    "pyautogui.doubleClick": _clicks(2),
    "pyautogui.tripleClick computer.triple_click": _clicks(3),
    "pyautogui.mouseDown": _set_button("left_mouse_down"),
    "pyautogui.mouseUp": _set_button("left_mouse_up"),
    "pyautogui.moveTo": lambda x=None, y=None, duration=0: _travel("mouse_move", _place(x, y)),
    "pyautogui.move pyautogui.moveRel":
        lambda xOffset=None, yOffset=None, duration=0: _travel("mouse_move", _place(xOffset, yOffset, True)),
    "pyautogui.dragTo":
        lambda x=None, y=None, duration=0, *, button="left": _travel("left_click_drag", _place(x, y), button),
    "pyautogui.drag pyautogui.dragRel": lambda xOffset=None, yOffset=None, duration=0, *, button="left":
        _travel("left_click_drag", _place(xOffset, yOffset, True), button),
    "pyautogui.scroll pyautogui.vscroll": _scroll("up", "down"),
    "pyautogui.hscroll": _scroll("right", "left"),
    "pyautogui.write pyautogui.typewrite": _write,
    "pyautogui.press": _press,
    "pyautogui.hotkey pyautogui.shortcut": _hotkey,
    "pyautogui.keyDown": _set_keys("key_down"),
    "pyautogui.keyUp": _set_keys("key_up"),
    "time.sleep pyautogui.sleep computer.wait": _sleep,
    "computer.terminate": _terminate,
}
_FUNCTIONS = {name: function for names, function in _SPELLINGS.items() for name in names.split()}
