"""pyautogui's text, as the gestures that it stands for."""
import random
import tempfile
import unittest
from pathlib import Path

from glovebox import BadInput, SandboxOptions
from glovebox.gestures import Gesture, Place, parse
from glovebox.task_setup import setup_commands


def key(name: str, **fields: object) -> Gesture:
    return Gesture("key", {"text": name, **fields})


def scroll(direction: str, amount: int, place: Place | None = None) -> Gesture:
    return Gesture("scroll", {"scroll_direction": direction, "scroll_amount": amount}, place)


AT = Place(10, 20)
UNDERSTOOD = {
    "pyautogui.click(10, 20)": [Gesture("left_click", place=AT)],
    "pyautogui.click()": [Gesture("left_click")],
    "pyautogui.click((10.7, 20), button='secondary')": [Gesture("right_click", place=AT)],
    "pyautogui.click(10, 20, 2, 0.1, 'left')": [Gesture("double_click", place=AT)],
    "pyautogui.doubleClick(y=20, x=10, button='middle')": [Gesture("middle_click", place=AT)] * 2,
    "computer.triple_click(x=10, y=20)": [Gesture("triple_click", place=AT)],
    "pyautogui.moveTo(None, 20, 2, tween=pyautogui.linear)": [Gesture("mouse_move", place=Place(None, 20))],
    "pyautogui.dragRel(-5, 0, duration=1)": [Gesture("left_click_drag", place=Place(-5, 0, True))],
    "pyautogui.mouseDown(10, 20); pyautogui.mouseUp()":
        [Gesture("left_mouse_down", place=AT), Gesture("left_mouse_up")],
    "pyautogui.scroll(3)": [scroll("up", 3)],
    "pyautogui.scroll(-3, x=10, y=20)": [scroll("down", 3, AT)],
    "pyautogui.hscroll(2)": [scroll("right", 2)],
    "pyautogui.typewrite('a<b\\n', interval=0.1)": [Gesture("type", {"text": "a<b\n"})],
    "pyautogui.write(['a', 'enter'])": [key("a"), key("enter")],
    "pyautogui.press('num5', presses=3)": [key("KP_5", repeat=3)],
    "pyautogui.hotkey('ctrl', '+')": [key("ctrl+plus")],
    "pyautogui.hotkey(['ctrl', 's'])": [key("ctrl+s")],
    "with pyautogui.hold('shift'):\n  pyautogui.click()":
        [Gesture("key_down", {"key": "shift"}), Gesture("left_click"), Gesture("key_up", {"key": "shift"})],
    "```python\nimport pyautogui, time\npyautogui.PAUSE = 1\n# Wait.\ntime.sleep(0.5)\n```":
        [Gesture("wait", {"duration": 0.5})],
    "x, y = 10, 20\nfor _ in range(2): pyautogui.rightClick(x, y)": [Gesture("right_click", place=AT)] * 2,
    "for name in ['tab', 'up']: pyautogui.press(name)": [key("tab", repeat=1), key("up", repeat=1)],
    "computer.terminate(status='failure')": [Gesture("FAIL")],
    "```DONE```": [Gesture("DONE")],
    " WAIT\n": [Gesture("WAIT")],
}
REFUSED = {
    "": "must do something",
    "pyautogui.click(": "not Python",
    "pyautogui.click(1, 2)\0": "not Python",
    "pyautogui.click(1, 2)\nimport os": "Line 2: only calls",
    "import pyautogui as time": "only calls",
    "pyautogui.locateOnScreen('a.png')": "locateOnScreen is not offered",
    "pyautogui.click(1 + 1, 2)": "nothing is computed",
    "pyautogui.click(x, y)": "nothing is computed",
    "pyautogui.click('button.png')": "x must be a number",
    "pyautogui.click(1e999, 2)": "x must be a number",
    "pyautogui.click(0.5, 0.25)": "not fractions",
    "pyautogui.click(1, 2, colour='red')": "colour",
    "pyautogui.dragTo(1, 2, button='right')": "button must be left",
    "pyautogui.hotkey('ctrl', 5)": "must be a text",
    "while True: pyautogui.click()": "only calls",
    "for _ in range(10000000000000000000000): pass": "at most 1000 statements",
    "for _ in range(1, 5, 0): pass": "a loop goes over",
    "pyautogui.press(['a', 'b'], presses=1000)": "at most 1000 things",
    "x = " + "-" * 100_000 + "1": "too deeply|not Python",
    "#" * 200_001: "at most 200000 characters",
}


class Parsing(unittest.TestCase):
    def test_understands(self) -> None:
        for text, gestures in UNDERSTOOD.items():
            with self.subTest(text):
                self.assertEqual(parse(text), gestures)

    def test_names_what_it_refuses(self) -> None:
        for text, reason in REFUSED.items():
            with self.subTest(text[:80]), self.assertRaisesRegex(BadInput, reason):
                parse(text)

    def test_executes_nothing(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            create = f"open({str(Path(folder, 'made'))!r}, 'w')"
            for text in create, f"pyautogui.write({create})", f"pyautogui.write(f\"{{{create}}}\")", f"x = {create}":
                self.assertRaises(BadInput, parse, text)
            self.assertEqual(parse(f"pyautogui.moveTo(10, 20, tween={create})"), [Gesture("mouse_move", place=AT)])
            self.assertEqual(list(Path(folder).iterdir()), [])

    def test_any_arguments_give_gestures_or_bad_input(self) -> None:
        chance = random.Random(1)
        functions = sorted({text.split("(")[0] for text in UNDERSTOOD if text.startswith(("pyautogui", "computer"))})
        values = ["1", "-1", "0.5", "1e999", "None", "True", "'a'", "''", "b'a'", "2j", "...", "[]", "[1, 2]", "[[1]]",
                  "['a', None]", "9" * 400, "x=1", "button=[]", "clicks='2'", "keys=1", "presses=-1"]
        understood = 0
        for _ in range(5000):
            text = f"{chance.choice(functions)}({', '.join(chance.choices(values, k=chance.randrange(4)))})"
            try:
                understood += bool(parse(text))
            except BadInput as problem:
                self.assertTrue(str(problem), text)
        self.assertGreater(understood, 500)

    def test_places_follow_the_pointer(self) -> None:
        self.assertEqual(Place(None, 7).seen_from(100, 200), [100, 7])
        self.assertEqual(Place(-5, None, True).seen_from(100, 200), [95, 200])

    def test_a_setup_that_cannot_be_done_is_an_error(self) -> None:
        with self.assertRaisesRegex(BadInput, "Step 2 .*chrome_open_tabs"):
            setup_commands([{"type": "sleep", "parameters": {"seconds": 1}}, {"type": "chrome_open_tabs"}])

    def test_a_text_is_no_list_of_sites(self) -> None:
        self.assertRaisesRegex(BadInput, "must be a list", SandboxOptions(allow="shop.test").arguments)


if __name__ == "__main__":
    unittest.main()
