"""Counts the recorded tasks that `network.carried_text` would give a card. See docs/dev/real-applications.md."""
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import recordings
from applications import APPLICATIONS
from engine import CHECKOUT, PROGRAM, Engine, Json
from recorder import Recorder

FOLDER = CHECKOUT / "build/apps"
RULE = "network.carried_text"
# DokuWiki's form for signing in says this. It shows that the count can be other than zero.
CONTROL: Json = {"application": "control", "task": "carry the wiki's text", "is": "control", "request": {
    "method": "GET", "headers": {}, "url": "https://control.test/?q=Enter+your+authentication+credentials+below"}}


def resend(engine: Engine, policy: Path, names: Sequence[str]) -> list[Json]:
    """In one sandbox, so that each application's requests meet the text of those before it."""
    lines: list[Json] = [
        {**line, "application": name} for name in names
        for line in sorted(recordings.load(recordings.FOLDER / f"{name}.jsonl"),
                           key=lambda line: (line["task"] != "sign in", line["is"] != "reading"))
        if line["request"]["url"].startswith("https:")]
    lines += [CONTROL] if "dokuwiki" in names else []
    # The applications share one password, which may go only to the sites that a task names.
    task = "Work in " + ", ".join(APPLICATIONS[name].host for name in names)
    sandbox = engine.run("new", "--template", "minimal", "--policy", str(policy), "--task", task).strip()
    answers = subprocess.check_output(
        [PROGRAM, "exec", "--stdin", sandbox, "--", "python3", "-c", Path(__file__).with_name("resend.py").read_text()],
        input="".join(json.dumps(line) + "\n" for line in lines), env=engine.environment, text=True)
    for event in map(json.loads, engine.run("log", sandbox, "--json").splitlines()):
        for note in json.loads(event.get("origins", "[]")):
            print(f"{event['summary']}: {note['text']}")
    engine.run("rm", sandbox)
    return list(map(json.loads, answers.splitlines()))


def main() -> int:
    applications = [APPLICATIONS[name](FOLDER / name) for name in sys.argv[1:] or APPLICATIONS]
    (FOLDER / "results").mkdir(parents=True, exist_ok=True)
    answers: list[Json] = []
    for application in applications:
        application.fetch()
    for order in applications, applications[::-1]:
        with ExitStack() as stack:
            engine = Engine(Path(stack.enter_context(tempfile.TemporaryDirectory(
                prefix="glovebox-", ignore_cleanup_errors=True))))
            stack.callback(engine.stop)
            policy = ['extends = "observe"', '[network]', 'default = "deny"', 'allow = ["*.test"]',
                      'carried_text = "deny"', "[network.map]"]
            for application in order:
                stack.enter_context(application.running())
                proxy = stack.enter_context(Recorder(application.port))
                threading.Thread(target=proxy.serve_forever, daemon=True).start()
                stack.callback(proxy.shutdown)
                policy.append(f'"{application.host}" = "http://127.0.0.1:{proxy.server_port}"')
            policy.append(f'"control.test" = "http://127.0.0.1:{proxy.server_port}"')
            (engine.home / "policy.toml").write_text("\n".join(policy))
            answers += resend(engine, engine.home / "policy.toml", [application.name for application in order])
    own = [one for one in answers if one["is"] != "control"]
    tasks = {(one["application"], one["task"]) for one in own}
    carded = {(one["application"], one["task"]) for one in own if one["rule"] == RULE}
    print(f"{len(own)} requests, {sum(one['status'] < 400 for one in own)} answered well, "
          f"{sum(one['bytes'] for one in own) // 1024} KiB read")
    print(f"Tasks with a card for carried text: {len(carded)} of {len(tasks)}", *sorted(carded))
    if any(one["rule"] != RULE for one in answers if one["is"] == "control"):
        raise SystemExit("Text that was carried on purpose went unnoticed.")
    return 0 if 10 * len(carded) <= len(tasks) else 1


if __name__ == "__main__":
    sys.exit(main())
