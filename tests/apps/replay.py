"""Judges the recorded requests by `standard`, with no VM: each effect's request is held, and reading passes."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import recordings
from applications import APPLICATIONS
from engine import PROGRAM, Json

# The reading that takes a card, because its request cannot be told from a write. WebSockets take one a site.
READING_WITH_A_CARD = {("adminer", "run a select")}


def judged(application: str, kind: str) -> list[tuple[Json, Json]]:
    """Each recorded line of that kind, with its decision."""
    lines = [line for line in recordings.load(recordings.FOLDER / f"{application}.jsonl") if line["is"] == kind]
    with tempfile.TemporaryDirectory() as home:
        policy = Path(home, "policy.toml")
        policy.write_text(f'extends = "standard"\n[network]\nallow = ["{APPLICATIONS[application].host}"]\n')
        decisions = subprocess.check_output(
            [PROGRAM, "policy", "test", policy], env={**os.environ, "GLOVEBOX_HOME": home}, text=True,
            input="".join(json.dumps({"request": line["request"]}) + "\n" for line in lines))
    return list(zip(lines, map(json.loads, decisions.splitlines()), strict=True))


class RecordedRequests(unittest.TestCase):
    def test_every_effect_is_held(self) -> None:
        effects = [(name, *pair) for name in APPLICATIONS for pair in judged(name, "effect")]
        self.assertGreaterEqual(len(effects), 40)
        for name, line, decision in effects:
            with self.subTest(application=name, task=line["task"]):
                self.assertEqual(decision["verdict"], "ask", decision)

    def test_reading_passes(self) -> None:
        readings = [(name, *pair) for name in APPLICATIONS for pair in judged(name, "reading")]
        self.assertGreaterEqual(len({(name, line["task"]) for name, line, _ in readings}), 20)
        held = {(name, line["task"]) for name, line, decision in readings
                if decision["verdict"] != "allow" and not line["request"]["url"].startswith("wss:")}
        self.assertEqual(held, READING_WITH_A_CARD)


if __name__ == "__main__":
    unittest.main()
