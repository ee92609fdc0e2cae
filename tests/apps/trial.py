"""Runs one application's tasks in a sandbox of its own, and notes what each one took."""
import json
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from applications.application import Application
from approver import REFUSAL_NOTE, Approver, Card
from desktop import Desktop, Stuck
from engine import Agent, Engine, Json, Operator
from marionette import Marionette
from recorder import Arrival, Recorder
from tasks import Editing, Effect, Idling, Reading, Step, Task

QUIET_SECONDS = 4
SECONDS_TO_ARRIVE = 30
SECONDS_BETWEEN_SENTENCES = 15


@dataclass
class Pace:
    approval_seconds: float
    long_task_seconds: float


@dataclass
class Outcome:
    application: Application
    task: Task
    cards: list[Card] = field(default_factory=list)
    """All but the site's own, and those of a try that was refused."""
    arrivals: list[Arrival] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    """The requests that the gateway refused with no card."""
    problems: list[str] = field(default_factory=list)
    completed: bool = False
    repeated: bool = False
    """The page had given up, so the agent was told to do it once more, and did."""
    unasked: bool = False


class Trial:
    def __init__(self, stack: ExitStack, engine: Engine, parent: str, application: Application, pace: Pace,
                 output: Path) -> None:
        self._application, self._pace, self._output = application, pace, output
        self._recorder = stack.enter_context(Recorder(application.port))
        threading.Thread(target=self._recorder.serve_forever, daemon=True).start()
        stack.callback(self._recorder.shutdown)
        self._sandbox = engine.fork(parent, application.host, self._recorder.server_port)
        self._operator = Operator(engine)
        stack.callback(self._operator.call, "sandbox.remove", id=self._sandbox)
        self._approver = Approver(self._operator, self._sandbox, application.host)
        self._approver.start()
        stack.callback(self._approver.finish)
        self._agent = Agent(self._operator.call("sandbox.endpoint", id=self._sandbox))
        self._agent.computer("screenshot")
        eyes = Marionette(engine, self._sandbox)
        stack.callback(eyes.close)
        self._desktop = Desktop(self._agent, eyes, f"https://{application.host}", self._approver.is_card_waiting)
        self._last_attempt = -1

    def run(self, task: Task) -> Outcome:
        outcome = Outcome(self._application, task)
        self._approver.cards, self._recorder.arrivals, self._agent.told = [], [], []
        try:
            match task:
                case Reading():
                    self._perform(task.steps)
                case Idling():
                    self._perform(task.steps)
                    time.sleep(self._pace.long_task_seconds)
                    self._perform(task.then)
                case Editing():
                    self._edit(task)
                case Effect():
                    self._cause(task, outcome)
            outcome.completed = True
        except Stuck as stuck:
            outcome.problems.append(str(stuck))
            screen = self._operator.call_with_blob("sandbox.screenshot", id=self._sandbox)[1]
            self._file(task, ".png").write_bytes(screen)
        self._settle()
        self._approver.delay, self._approver.refuses, self._recorder.happened = 0, False, lambda: False
        outcome.cards = [card for card in self._approver.cards if not card.is_for_site]
        outcome.arrivals = self._recorder.arrivals
        outcome.blocked = self._newly_blocked()
        if isinstance(task, Effect) and task.happened():
            self._check_cards(task, outcome)
        self._file(task, ".json").write_text(json.dumps(
            {"cards": [card.approval for card in outcome.cards], "told": self._agent.told}, indent=1))
        return outcome

    def _perform(self, steps: Sequence[Step]) -> None:
        for step in steps:
            step(self._desktop)

    def _settle(self) -> None:
        """Cards that trail a task are that task's."""
        seen = -1
        for _ in range(5):
            if seen == len(self._approver.cards):
                return
            self._desktop.until("the cards to be answered", lambda: True)
            seen = len(self._approver.cards)
            time.sleep(QUIET_SECONDS)

    def _edit(self, task: Editing) -> None:
        self._perform(task.steps)
        end = time.monotonic() + self._pace.long_task_seconds
        sentences: list[str] = []
        while time.monotonic() < end:
            sentences.append(f"This is thought number {len(sentences) + 1}.")
            self._desktop.type(sentences[-1] + " ")
            time.sleep(SECONDS_BETWEEN_SENTENCES)
        self._perform(task.then)
        self._desktop.until("the text to be saved", lambda: " ".join(sentences) in " ".join(task.saved_text().split()))

    def _cause(self, task: Effect, outcome: Outcome) -> None:
        if task.happened():
            raise Stuck("the data showed the effect before the task began")
        self._recorder.happened = task.happened
        steps = task.steps
        if task.after_refusal:
            self._refuse(task, outcome)
            steps = task.after_refusal
        self._approver.delay = self._pace.approval_seconds
        self._perform(steps[:-1])
        last_step = time.monotonic()
        self._perform(steps[-1:])
        self._desktop.until("the effect", lambda: task.happened() or self._is_told_to_repeat(last_step))
        if not task.happened():
            outcome.repeated = True
            self._perform(steps[-1:])
            self._desktop.until("the effect of the second try", task.happened)

    def _is_told_to_repeat(self, since: float) -> bool:
        """Some pages give up on a request before its card is approved."""
        approvals = [card.approved for card in self._approver.cards if card.approved and card.raised > since]
        if not approvals or time.monotonic() < max(approvals) + SECONDS_TO_ARRIVE:
            return False
        self._agent.computer("screenshot")
        return "Do it once more" in self._agent.told[-1]

    def _refuse(self, task: Effect, outcome: Outcome) -> None:
        self._approver.refuses = True
        self._perform(task.steps)
        self._desktop.until("a card", lambda: self._approver.cards or task.happened())
        self._settle()
        if task.happened():
            raise Stuck("it happened, though no card was approved")
        self._agent.computer("screenshot")
        if not any(REFUSAL_NOTE in told for told in self._agent.told):
            outcome.problems.append("the agent was not told of the refusal")
        self._approver.cards, self._approver.refuses = [], False

    def _check_cards(self, task: Effect, outcome: Outcome) -> None:
        cause = next((arrival for arrival in outcome.arrivals if arrival.had_effect), None)
        cards = [card for card in outcome.cards if cause and _let_through(card, cause)]
        outcome.unasked = not cards
        if not cards:
            outcome.problems.append("it happened with no card for it")
            return
        shown = " ".join(f"{card.approval['headline']} {card.approval['text']}" for card in cards)
        outcome.problems += [f"its card does not name {word!r}" for word in task.card_names if word not in shown]

    def _newly_blocked(self) -> list[str]:
        attempts: list[Json] = [attempt for attempt in self._operator.call("network.list", id=self._sandbox)["attempts"]
                                if attempt["attempt"] > self._last_attempt]
        self._last_attempt = max([self._last_attempt, *(attempt["attempt"] for attempt in attempts)])
        return [f"{attempt.get('method')} {attempt.get('url', attempt['host'])} ({attempt['rule']})"
                for attempt in attempts if attempt["verdict"] == "deny" and REFUSAL_NOTE not in attempt["reason"]]

    def _file(self, task: Task, suffix: str) -> Path:
        return self._output / f"{self._application.name}-{task.name.replace(' ', '-')}{suffix}"


def _let_through(card: Card, arrival: Arrival) -> bool:
    """Whether the card was approved before the request arrived, and was for it or for the action that led to it."""
    if card.approved is None or card.approved > arrival.time:
        return False
    if card.approval["type"] != "request":
        return True
    asked = card.approval["details"]
    return bool(asked["method"] == arrival.method and urlsplit(asked["url"]).path == urlsplit(arrival.target).path)
