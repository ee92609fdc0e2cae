"""Judges the recorded requests by `standard`, with no VM: each effect's request is held, and reading passes."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import recordings
from applications import APPLICATIONS
from engine import PROGRAM, Json

# The requests of reading tasks that are held, as patterns for "task: method URL". All others must pass.
HELD_THOUGH_READING = [
    r"run a select: POST https://db\.test/",  # Only the database knows what a statement does.
    r"search all tables: POST https://db\.test/",  # The same form drops and empties tables.
    r"preview: POST https://pedia\.test/index\.php\?title=\w+&action=submit",  # So is saving addressed.
    r".*: GET wss://lab\.test/",  # One card a site.
    r".*: PUT https://lab\.test/lab/api/workspaces/",  # The stored layout; one card for all.
    r"open a file: POST https://lab\.test/api/contents/.*/checkpoints",  # Opening stores a copy.
    r"sign in: GET https://mail\.test/\?_task=mail&_token=",  # Live, it passes as the sign-in's redirect.
]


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
        held = ["{task}: {request[method]} {request[url]}".format_map(line)
                for _, line, decision in readings if decision["verdict"] != "allow"]
        self.assertEqual([one for one in held if not any(re.match(known, one) for known in HELD_THOUGH_READING)], [])


if __name__ == "__main__":
    unittest.main()
