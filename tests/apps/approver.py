"""The person: answers one sandbox's cards through the operator interface."""
import threading
import time
from dataclasses import dataclass

from engine import Json, Operator

REFUSAL_NOTE = "Not this one yet."


@dataclass
class Card:
    approval: Json
    raised: float
    approved: float | None = None
    is_open: bool = True

    @property
    def is_for_site(self) -> bool:
        return bool(self.approval["type"] == "connect")


class Approver(threading.Thread):
    """Says a plain yes after `delay` seconds, or no while `refuses`. It never grants a shape or trusts a site."""

    def __init__(self, operator: Operator, sandbox: str, host: str) -> None:
        super().__init__(daemon=True)
        self.cards: list[Card] = []
        self.delay = 0.0
        self.refuses = False
        self._operator = operator
        self._sandbox = sandbox
        self._host = host
        self._finished = threading.Event()

    def is_card_waiting(self) -> bool:
        return any(card.is_open for card in self.cards)

    def finish(self) -> None:
        self._finished.set()
        self.join()

    def run(self) -> None:
        while not self._finished.wait(0.3):
            pending = {approval["id"]: approval for approval in self._operator.call("approval.list")["approvals"]
                       if approval["sandbox"] == self._sandbox}
            known = {card.approval["id"] for card in self.cards}
            self.cards += [Card(approval, time.monotonic()) for key, approval in pending.items() if key not in known]
            for card in self.cards:
                if card.approval["id"] not in pending:
                    card.is_open = False
                elif card.is_for_site:
                    self._decide(card, all(one["host"] == self._host for one in card.approval["details"]["hosts"]))
                elif self.refuses or time.monotonic() >= card.raised + self.delay:
                    self._decide(card, not self.refuses)

    def _decide(self, card: Card, approve: bool) -> None:
        now = time.monotonic()
        try:
            self._operator.call("approval.decide", id=card.approval["id"], approve=approve,
                                note="" if approve else REFUSAL_NOTE)
        except RuntimeError as error:
            print(f"A card ended as it was answered: {error}", flush=True)
        else:
            card.approved = now if approve else None
