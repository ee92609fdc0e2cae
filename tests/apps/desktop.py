"""Works Firefox as an agent does: every click and key goes through the agent interface."""
import time
from collections.abc import Callable
from typing import TypeVar

from engine import Agent, Json
from marionette import Marionette, MarionetteError

T = TypeVar("T")

PATIENCE_SECONDS = 400

# The middle of the last visible match, in any frame; or which way to scroll to it; or null while it is covered.
LOCATE = """
const [selector, text] = arguments;
const views = (view) => [view, ...[...view.document.querySelectorAll("iframe")]
    .filter((frame) => frame.contentDocument).flatMap((frame) => views(frame.contentWindow))];
for (const view of views(window)) {
    if (view.document.readyState !== "complete") return null;
    for (const element of [...view.document.querySelectorAll(selector)].reverse()) {
        if (!`${element.textContent} ${element.value ?? ""}`.includes(text)) continue;
        const box = element.getClientRects()[0];
        if (!box?.width || !element.checkVisibility({ visibilityProperty: true })) continue;
        const x = box.left + box.width / 2, y = box.top + Math.min(box.height / 2, 100);
        const onScreen = (x, y) => [Math.round(view.mozInnerScreenX + x), Math.round(view.mozInnerScreenY + y)];
        if (y < 0 || y > view.innerHeight - 5) {
            const middle = view.innerHeight / 2;
            return { point: onScreen(view.innerWidth - 40, middle), scroll: y - middle };
        }
        if (element.contains(view.document.elementFromPoint(x, y))) return { point: onScreen(x, y) };
    }
}
return null;
"""

LOADED_PAGE = """
const failed = document.documentURI.startsWith("about:neterror");
return failed || document.readyState === "complete" ? { site: window.origin, opened: performance.timeOrigin, failed }
    : null;
"""

SHOWS = """
const [selector, text] = arguments;
const shows = (page) => page && (
    [...page.querySelectorAll(selector)].some((element) => `${element.innerText} ${element.value}`.includes(text))
    || [...page.querySelectorAll("iframe")].some((frame) => shows(frame.contentDocument)));
return document.readyState === "complete" && shows(document);
"""

# Marionette runs no script while a dialog is open. One with a single line of text is always in the same place.
DIALOG_OK = [790, 473]


class Stuck(Exception):
    """The page did not do what the task needs."""


class Desktop:
    def __init__(self, agent: Agent, eyes: Marionette, site: str, is_card_waiting: Callable[[], bool]) -> None:
        self.agent = agent
        self.site = site
        self._eyes = eyes
        self._is_card_waiting = is_card_waiting

    def until(self, what: str, probe: Callable[[], T | None]) -> T:
        """Time that a card spends waiting does not count."""
        deadline, problem = time.monotonic() + PATIENCE_SECONDS, ""
        while (start := time.monotonic()) < deadline:
            if self._is_card_waiting():
                deadline = time.monotonic() + PATIENCE_SECONDS
            else:
                try:
                    if found := probe():
                        return found
                except MarionetteError as error:
                    problem = f" ({error})"
            # Looking takes the guest's time too, so leave most of it to the page.
            time.sleep(min(0.7 + 2 * (time.monotonic() - start), 6))
        raise Stuck(f"waited in vain for {what}{problem}")

    def visit(self, path: str) -> None:
        if self._eyes.has_dialog():
            self.key("Escape")
        before = self.until("the last page", self._loaded_page)
        self.key("ctrl+l")
        # The page sees that chord first, and a slow one would get the first letters too.
        self.until("the address bar", lambda: bool(self._eyes.in_page("return !document.hasFocus()")))
        self.type(f"{self.site}{path}\n")
        if self.until(path, lambda: self._page_after(before))["failed"]:
            raise Stuck(f"could not open {path}")

    def _page_after(self, before: Json) -> Json | None:
        page = self._loaded_page()
        return page if page and page != before and (page["failed"] or page["site"] == self.site) else None

    def _loaded_page(self) -> Json | None:
        page: Json | None = self._eyes.in_page(LOADED_PAGE)
        return page

    def shows(self, selector: str, text: str) -> bool:
        return bool(self._eyes.in_page(SHOWS, selector, text))

    def locate(self, selector: str, text: str = "") -> list[int]:
        def probe() -> Json | None:
            found: Json | None = self._eyes.in_page(LOCATE, selector, text)
            return found

        def probe_until_at_rest() -> Json | None:
            found = probe()
            time.sleep(1)
            return found if found == probe() else None

        for scrolls in range(10):
            found = self.until(f"{selector} {text}", probe_until_at_rest if scrolls else probe)
            if "scroll" not in found:
                return list(found["point"])
            self.agent.computer("scroll", coordinate=found["point"], scroll_amount=1 + int(abs(found["scroll"]) / 130),
                                scroll_direction="down" if found["scroll"] > 0 else "up")
        raise Stuck(f"could not scroll to {selector} {text}")

    def confirm(self) -> None:
        self.until("a dialog", self._eyes.has_dialog)
        time.sleep(3)  # Firefox ignores its buttons at first.
        self.agent.computer("left_click", coordinate=DIALOG_OK)

    def type(self, text: str) -> None:
        self.agent.computer("type", text=text)

    def key(self, chord: str) -> None:
        self.agent.computer("key", text=chord)
