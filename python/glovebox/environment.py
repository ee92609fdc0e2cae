"""Episodes with OSWorld's `reset` and `step`."""
import dataclasses
import re
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

from .agent import Agent, Result
from .engine import Engine, Sandbox, SandboxOptions
from .errors import BadInput, GloveboxError
from .gestures import Gesture, Place, parse
from .task_setup import setup_commands


class Observation(TypedDict):
    screenshot: bytes
    accessibility_tree: None
    terminal: None
    instruction: str | None


@dataclasses.dataclass(frozen=True)
class _Episode:
    sandbox: Sandbox
    agent: Agent
    instruction: str | None
    end: Callable[[], object]


class DesktopEnv:
    """Each episode has a fresh sandbox, and so a session of its own. Its actions are an agent's, under the policy."""

    def __init__(self, options: SandboxOptions = SandboxOptions(), engine: Engine | None = None) -> None:
        # Without a picture's size, a large screen would be scaled, and pyautogui's coordinates are the screen's.
        self._options = dataclasses.replace(options, picture=options.picture or options.screen)
        self._engine = engine or Engine()
        self._episode: _Episode | None = None
        self.action_history: list[str] = []

    @property
    def sandbox(self) -> Sandbox:
        """The episode's, for checks, approvals and its log."""
        return self._current().sandbox

    def reset(self, task_config: Mapping[str, Any] | None = None, seed: object = None,
              options: object = None) -> Observation:
        """Takes the task's `instruction`, `id` and `config`. As in OSWorld, `seed` and `options` do nothing."""
        task = task_config or {}
        commands = setup_commands(task.get("config", []))
        instruction = task.get("instruction") or self._options.task
        labels = [*self._options.labels, str(task["id"])] if "id" in task else self._options.labels
        self.close()
        sandbox = self._engine.create(dataclasses.replace(self._options, task=instruction, labels=labels))
        # A harness that never calls close() leaves no VM behind.
        end = weakref.finalize(self, sandbox.remove)
        try:
            for number, command in enumerate(commands, 1):
                if (done := sandbox.exec(command)).returncode != 0:
                    raise GloveboxError(f"Step {number} of the task's config exited with status {done.returncode}: "
                                        f"{done.stderr[-500:].decode(errors='replace')!r}")
            self._episode = _Episode(sandbox, sandbox.agent(), instruction or None, end)
        except BaseException:
            end()
            raise
        self.action_history = []
        return self._get_obs()

    def step(self, action: str, pause: float = 0) -> tuple[Observation, float, bool, dict[str, Any]]:
        """Returns the observation, a reward of 0, whether the agent has ended the episode, and how the action went."""
        if not isinstance(action, str):
            raise BadInput("An action is pyautogui's text, WAIT, DONE or FAIL.")
        agent = self._current().agent
        self.action_history.append(action)
        try:
            gestures = parse(action)
        except BadInput as problem:
            results, ending = [Result("bad_input", f"Nothing was done. {problem}")], ""
        else:
            results, ending = _perform_all(agent, gestures)
        status = results[-1].status
        if pause > 0:
            results.append(agent.computer("wait", duration=pause))
        if results[-1].screenshot is None:
            results.append(agent.computer("screenshot"))
        info = {"status": status, "text": "\n".join(result.text for result in results if result.text),
                "settled": results[-1].settled, **({ending.lower(): True} if ending else {})}
        return self._observation(results[-1]), 0.0, bool(ending), info

    def close(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.end()

    def _get_obs(self) -> Observation:
        """OSWorld's own runners call it by this name."""
        return self._observation(self._current().agent.computer("screenshot"))

    def _observation(self, result: Result) -> Observation:
        if result.screenshot is None:
            raise GloveboxError(f"There is no screenshot. {result.text}")
        return {"screenshot": result.screenshot, "accessibility_tree": None, "terminal": None,
                "instruction": self._current().instruction}

    def _current(self) -> _Episode:
        if not self._episode:
            raise BadInput("There is no episode. Call reset() first.")
        return self._episode

    def __enter__(self) -> "DesktopEnv":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _perform_all(agent: Agent, gestures: Sequence[Gesture]) -> tuple[list[Result], str]:
    """Stops at the first that does not succeed. The text is DONE or FAIL if the agent said so."""
    results: list[Result] = []
    for gesture in gestures:
        if results:
            results[-1] = dataclasses.replace(results[-1], screenshot=None)
        if gesture.action in ("DONE", "FAIL"):
            claim = agent.call("record_context", {"kind": "outcome", "text": gesture.action})
            return [*results, dataclasses.replace(claim, text="")], gesture.action
        results.append(_perform(agent, gesture))
        if results[-1].status != "done":
            break
    return results, ""


def _perform(agent: Agent, gesture: Gesture) -> Result:
    if gesture.action in ("key_down", "key_up"):
        # Only this dialect can leave a key down.
        reply = agent.act("gemini", {"name": gesture.action, "args": gesture.fields})
        response = reply.body["response"]
        return Result(reply.status, response.get("error") or response.get("output", ""))
    if gesture.action == "WAIT":
        return agent.computer("wait", duration=1)
    place = {"coordinate": _coordinate(agent, gesture.place)} if gesture.place else {}
    return agent.computer(gesture.action, **gesture.fields, **place)


def _coordinate(agent: Agent, place: Place) -> list[int]:
    if not place.needs_pointer():
        return place.seen_from(0, 0)
    answer = agent.computer("cursor_position")
    if not (pointer := re.search(r"^X=(\d+),Y=(\d+)", answer.text, re.MULTILINE)):
        raise GloveboxError(f"The pointer's place is not known. {answer.text}")
    return place.seen_from(int(pointer[1]), int(pointer[2]))
