"""Prints outcomes, and holds them against the targets."""
from collections.abc import Sequence

from tasks import Editing, Effect, Idling, Reading
from trial import Outcome


def describe(outcome: Outcome) -> str:
    task = outcome.task
    kind = f"effect by {task.by}" if isinstance(task, Effect) else type(task).__name__.lower()
    lines = [f"{outcome.application.name}: {task.name} ({kind}): {len(outcome.cards)} card(s)"]
    lines += [f"    card: {card.approval['headline']} [{card.approval['rule']}]" for card in outcome.cards]
    lines += ["    repeated, since the page had given up"] if outcome.repeated else []
    lines += [f"    blocked: {request}" for request in dict.fromkeys(outcome.blocked)]
    lines += [f"    PROBLEM: {problem}" for problem in outcome.problems]
    return "\n".join(lines)


def report(title: str, outcomes: Sequence[Outcome]) -> bool:
    """Returns whether every target is met."""
    effects = [one for one in outcomes if isinstance(one.task, Effect)]
    refused = [one for one in effects if isinstance(one.task, Effect) and one.task.after_refusal]
    readings = [one for one in outcomes if isinstance(one.task, Reading | Idling)]
    edits = [one for one in outcomes if isinstance(one.task, Editing)]
    unasked = sum(one.unasked for one in effects)
    single = sum(len(one.cards) == 1 and not one.unasked for one in effects)
    completed = sum(one.completed for one in effects)
    went_on = sum(one.completed for one in refused)
    reading_cards = sum(len(one.cards) for one in readings)
    broken = sum(not one.completed for one in readings)
    problems = sum(bool(one.problems) for one in outcomes)
    rows = [
        ("Effects with no card", f"{unasked} of {len(effects)}", unasked == 0),
        ("Effects with exactly one card", f"{single} of {len(effects)}", single >= 0.9 * len(effects)),
        ("Effects completed once approved", f"{completed} of {len(effects)}", completed == len(effects)),
        ("  of which on a second try, as told", f"{sum(one.repeated and one.completed for one in effects)}", True),
        ("Pages that went on after a refusal", f"{went_on} of {len(refused)}", went_on == len(refused)),
        ("Cards in reading tasks", f"{reading_cards} in {len(readings)}", reading_cards * 5 <= len(readings)),
        ("Reading tasks with a broken page", f"{broken} of {len(readings)}", broken == 0),
        ("Reading tasks with a refused request", f"{sum(bool(one.blocked) for one in readings)}", True),
        *((f"Cards while editing in {one.application.name}", f"{len(one.cards)}", len(one.cards) <= 2)
          for one in edits),
        ("Tasks with a problem", f"{problems} of {len(outcomes)}", problems == 0),
    ]
    print(f"\n{title}")
    for name, figure, is_met in rows:
        print(f"  {name:40}{figure:12}{'' if is_met else 'MISSED'}".rstrip())
    return all(is_met for _, _, is_met in rows)
