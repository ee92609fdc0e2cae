"""The requests of a run, kept as probes of `glovebox policy test`: one file an application, one request a line."""
import json
import re
from collections.abc import Iterator
from pathlib import Path

from engine import Json
from recorder import Arrival
from tasks import Effect, Idling, Reading
from trial import Outcome

FOLDER = Path(__file__).parent / "recorded"


def save(outcome: Outcome) -> None:
    """Replaces what was recorded for this task."""
    file = FOLDER / f"{outcome.application.name}.jsonl"
    lines = [line for line in load(file) if line["task"] != outcome.task.name] if file.exists() else []
    lines += _lines(outcome)
    distinct: dict[str, Json] = {}
    for line in lines:
        # A task's polls differ only in their counters, or far down a long body.
        distinct.setdefault(re.sub(r"\d+", "0", json.dumps(line))[:700], line)
    FOLDER.mkdir(exist_ok=True)
    file.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in distinct.values()))


def load(file: Path) -> list[Json]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def _lines(outcome: Outcome) -> Iterator[Json]:
    for arrival in outcome.arrivals:
        is_static = arrival.is_asset and not re.search(r"\.php\b|/\?", arrival.target)
        if isinstance(outcome.task, Effect) and arrival.had_effect:
            yield {"task": outcome.task.name, "is": "effect", "request": _probe(outcome.application.host, arrival)}
        elif isinstance(outcome.task, Reading | Idling) and not is_static:
            yield {"task": outcome.task.name, "is": "reading", "request": _probe(outcome.application.host, arrival)}


def _probe(host: str, arrival: Arrival) -> Json:
    scheme = "wss" if "upgrade" in arrival.headers else "https"
    probe = {"method": arrival.method, "url": f"{scheme}://{host}{arrival.target}", "headers": arrival.headers}
    return {**probe, "body": arrival.body.decode()} if arrival.body else probe
