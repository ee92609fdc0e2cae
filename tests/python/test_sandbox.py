"""The package against the real engine and a real guest."""
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from glovebox import Agent, BadInput, DesktopEnv, Engine, GloveboxError, Refused, Sandbox, SandboxOptions

T = TypeVar("T")
CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GLOVEBOX_PROGRAM", CHECKOUT / "build/bin/glovebox"))
POLICY = """extends = "locked"
files = { to_guest = "allow", from_guest = "deny" }
rule = [{ name = "flagged", on = "type", match = "flagged", verdict = "ask" },
        { name = "forbidden", on = "type", match = "forbidden", verdict = "deny" }]"""


def shared_images() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    usual = Path("/var/lib/glovebox") if os.geteuid() == 0 else cache / "glovebox"
    return Path(os.environ.get("GLOVEBOX_HOME") or usual).resolve() / "images"


def until(probe: Callable[[], T]) -> T:
    deadline = time.monotonic() + 120
    while not (value := probe()):
        assert time.monotonic() < deadline, "It did not happen."
        time.sleep(0.1)
    return value


def line_in(sandbox: Sandbox, name: str) -> bytes:
    """Waits until the guest's terminal has written it."""
    def read() -> bytes:
        content = sandbox.exec(["cat", f"/home/user/{name}"]).stdout
        return content if content.endswith(b"\n") else b""

    return until(read)


class RealSandbox(unittest.TestCase):
    home: Path
    engine: Engine
    options: SandboxOptions

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(prefix="glovebox-", ignore_cleanup_errors=True)
        cls.addClassCleanup(folder.cleanup)
        cls.home = Path(folder.name)
        (cls.home / "images").symlink_to(shared_images())
        (cls.home / "engine.toml").write_text("spares = 0")
        (cls.home / "policy.toml").write_text(POLICY)
        cls.engine = Engine(PROGRAM, cls.home)
        cls.addClassCleanup(cls.engine.run, ["stop"])
        cls.options = SandboxOptions(template="minimal", policy=cls.home / "policy.toml")

    def tearDown(self) -> None:
        self.assertEqual(self.engine.sandboxes(), [])

    def test_an_episode(self) -> None:
        setup = [{"type": "execute", "parameters": {"command": "echo ready > ~/set-up", "shell": True}},
                 {"type": "launch", "parameters": {"command": ["sh", "-c", "sleep 1; echo up >~/launched; sleep 99"]}}]
        with DesktopEnv(self.options, self.engine) as env:
            observation = env.reset({"id": "first", "instruction": "--Write a note", "config": setup})
            first = env.sandbox
            self.assertEqual((observation["screenshot"][1:4], observation["instruction"]), (b"PNG", "--Write a note"))
            self.assertEqual([(one["task"], one["labels"]) for one in self.engine.command("list")],
                             [("--Write a note", ["first"])])
            self.assertEqual((line_in(first, "set-up"), line_in(first, "launched")), (b"ready\n", b"up\n"))

            _, reward, done, info = env.step("""import pyautogui
pyautogui.write('wrong'); pyautogui.hotkey('ctrl', 'u')
pyautogui.write('echo ')
with pyautogui.hold('shift'):
    pyautogui.press('h')
pyautogui.write('iyy > ~/note')
pyautogui.press('left', presses=9)
for _ in range(2): pyautogui.press('backspace')
pyautogui.press('enter')""")
            self.assertEqual((reward, done, info["status"]), (0, False, "done"), info)
            self.assertEqual(line_in(first, "note"), b"Hi\n")

            info = env.step("pyautogui.click(300, 200); pyautogui.scroll(-1); pyautogui.move(-20, 5)", pause=0.1)[3]
            self.assertEqual((info["status"], first.agent().computer("cursor_position").text), ("done", "X=280,Y=205"))
            self.assertEqual(env.step("pyautogui.click(5000, 5)")[3]["status"], "bad_input")
            self.assertEqual(env.step("WAIT")[2], False)
            _, _, done, info = env.step("DONE")
            self.assertEqual((done, info["done"], len(env.action_history)), (True, True, 5))

            env.reset()
            self.assertEqual(self.engine.sandboxes(), [env.sandbox])
            self.assertEqual(env.sandbox.exec(["test", "-e", "/home/user/note"]).returncode, 1)
            self.assertRaisesRegex(GloveboxError, "not running", first.exec, ["false"])
            self.assertEqual(first.events()[-1]["kind"], "session.ended")
            with self.assertRaisesRegex(GloveboxError, "Step 1 .* not found"):
                env.reset({"config": [{"type": "launch", "parameters": {"command": "no-such-program"}}]})

    def test_steps_pass_the_policy(self) -> None:
        with ThreadPoolExecutor() as pool, DesktopEnv(self.options, self.engine) as env:
            env.reset()
            observation, _, _, info = env.step("pyautogui.write('forbidden'); pyautogui.write('touch ~/after\\n')")
            self.assertEqual((info["status"], observation["screenshot"][1:4]), ("refused", b"PNG"))
            self.assertEqual(env.step("pyautogui.write('touch ~/after\\n'); os.system('id')")[3]["status"], "bad_input")

            denied = pool.submit(env.step, "pyautogui.write('touch ~/after # flagged\\n')")
            until(env.sandbox.approvals)[0].deny("-Not that.")
            self.assertIn("-Not that.", denied.result()[3]["text"])
            approved = pool.submit(env.step, "pyautogui.write('echo flagged > ~/held\\n')")
            until(env.sandbox.approvals)[0].approve()
            self.assertEqual((approved.result()[3]["status"], line_in(env.sandbox, "held")), ("done", b"flagged\n"))
            self.assertEqual(env.sandbox.exec(["test", "-e", "/home/user/after"]).returncode, 1)

    def test_the_operator_and_the_agent(self) -> None:
        self.assertRaisesRegex(BadInput, "nonsense", self.engine.create, SandboxOptions(policy="nonsense"))
        with self.engine.create(self.options) as sandbox:
            agent = sandbox.agent()
            result = agent.bash("echo out; echo error >&2; (exit 3)")
            self.assertEqual((result.stdout, result.stderr, result.exit), ("out\n", "error\n", 3))
            self.assertEqual(agent.screenshot()[1:4], b"PNG")
            reply = agent.act("anthropic", {"action": "type", "text": "forbidden"})
            self.assertEqual((reply.status, reply.body["is_error"], reply.must_stop), ("refused", True, False))
            self.assertRaisesRegex(BadInput, "Unknown tool", agent.call, "approve", {})
            without_token = Agent(self.engine.command("endpoint", sandbox.id)[0]["url"], "wrong")
            self.assertRaisesRegex(GloveboxError, "token", without_token.screenshot)
            self.assertEqual(sandbox.exec(["sh", "-c", "id -u; cat"], root=True, stdin=b"\xff").stdout, b"0\n\xff")

            checkpoint = sandbox.checkpoint()
            sandbox.copy_in(CHECKOUT / "python/README.md")
            self.assertRaises(Refused, sandbox.copy_out, "/home/user/Downloads/README.md", self.home / "copy")
            self.assertEqual(agent.bash("ls ~/Downloads").stdout, "README.md\n")
            sandbox.rewind(checkpoint)
            self.assertEqual(sandbox.exec(["ls", "/home/user/Downloads"]).stdout, b"")
            with sandbox.fork(checkpoint) as fork:
                self.assertTrue(fork.is_running())
            sandbox.remove()

    def test_programs(self) -> None:
        """The README's examples, one that forgets to close its environment, and a confined agent."""
        def output_of(*command: str | Path) -> str:
            variables = {"GLOVEBOX_HOME": str(self.home), "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
                         "PYTHONPATH": str(CHECKOUT / "python"), "PYTHONDONTWRITEBYTECODE": "1"}
            with tempfile.TemporaryDirectory() as folder:
                return subprocess.check_output(command, env={**os.environ, **variables}, cwd=folder, text=True)

        episode, both_sides = re.findall(r"```python\n(.*?)```", (CHECKOUT / "python/README.md").read_text(), re.DOTALL)
        self.assertRegex(output_of(sys.executable, "-c", episode), r"^done \d+\n")
        self.assertRegex(output_of(sys.executable, "-c", both_sides), r"^hello\n\n.*clipboard.*\ndone\n$")
        output_of(sys.executable, "-c", "from glovebox import *\n"
                                        "env = DesktopEnv(SandboxOptions(template='minimal')); env.reset()")
        confined = "from glovebox import Agent; print(Agent.from_environment().bash('echo $((6 * 7))').stdout)"
        self.assertIn("42", output_of(PROGRAM, "run", "--template", "minimal", "--", sys.executable, "-c", confined))


if __name__ == "__main__":
    unittest.main()
