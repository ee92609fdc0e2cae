"""Tries the `standard` policy on real web applications, with Firefox in a guest. See docs/dev/real-applications.md."""
import argparse
import re
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import figures
import recordings
from applications import APPLICATIONS
from applications.application import Application
from engine import CHECKOUT, Engine
from marionette import sandbox_with_firefox
from trial import Outcome, Pace, Trial


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/apps/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="APPLICATION", help=f"of {', '.join(APPLICATIONS)}; all if none")
    parser.add_argument("--tasks", default="", metavar="PATTERN", help="only these, after signing in")
    parser.add_argument("--wait", type=float, default=60, metavar="SECONDS", help="before an effect is approved (60)")
    parser.add_argument("--minutes", type=float, default=5, help="of idling and of editing (5)")
    parser.add_argument("--jobs", type=int, default=3, help="sandboxes at once (3)")
    parser.add_argument("--record", action="store_true", help="rewrite tests/apps/recorded")
    parser.add_argument("--fetch", action="store_true", help="only fetch the applications")
    parser.add_argument("--folder", type=Path, default=CHECKOUT / "build/apps", help="for packages and results")
    options = parser.parse_args()
    if unknown := set(options.names) - set(APPLICATIONS):
        parser.error(f"there is no application named {', '.join(unknown)}")
    return options


def try_application(application: Application, engine: Engine, parent: str,
                    options: argparse.Namespace) -> list[Outcome]:
    sign_in, *others = application.tasks()
    outcomes = []
    with ExitStack() as stack:
        pace = Pace(options.wait, options.minutes * 60)
        trial = Trial(stack, engine, parent, application, pace, options.folder / "results")
        for task in [sign_in, *(task for task in others if re.search(options.tasks, task.name))]:
            outcomes.append(trial.run(task))
            print(figures.describe(outcomes[-1]), flush=True)
            if not outcomes[0].completed:
                break
            if options.record and outcomes[-1].completed:
                recordings.save(outcomes[-1])
    return outcomes


def main() -> int:
    options = parse_options()
    applications = [APPLICATIONS[name](options.folder.resolve() / name) for name in options.names or APPLICATIONS]
    for application in applications:
        application.fetch()
    if options.fetch:
        return 0
    (options.folder / "results").mkdir(exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        for application in applications:
            stack.enter_context(application.running())
        pool = ThreadPoolExecutor(options.jobs)
        engine = Engine(Path(stack.enter_context(tempfile.TemporaryDirectory(
            prefix="glovebox-", ignore_cleanup_errors=True))))
        stack.callback(engine.stop)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        parent = sandbox_with_firefox(engine)
        trials = [pool.submit(try_application, application, engine, parent, options) for application in applications]
        outcomes = [outcome for trial in trials for outcome in trial.result()]
    if len(applications) > 1:
        for application in applications:
            figures.report(application.name, [one for one in outcomes if one.application is application])
    return 0 if figures.report("In all", outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
