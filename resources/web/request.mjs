import { loadCard } from "./card.mjs";
import { Choices } from "./choices.mjs";
import { element, explain, say, sleep, title } from "./dom.mjs";
import { ServerError } from "./server.mjs";

/** @typedef {import("./server.mjs").Overview} Overview */

/** @param {number} ms */
function timeLeft(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  return `${minutes >= 60 ? `${Math.floor(minutes / 60)} h ${minutes % 60} min` : `${minutes}:${String(seconds % 60).padStart(2, "0")}`} left to decide`;
}

/** @param {import("./server.mjs").Ending | undefined} ending */
function outcomeOf(ending) {
  if (ending?.state === "approved") return `Approved by ${ending.by}`;
  if (ending?.state === "denied") return `Denied by ${ending.by}`;
  if (ending?.state === "expired") return "Expired, so it was refused";
  return ending ? "Withdrawn, so nothing was done" : "This request no longer waits";
}

/** One card, which never turns into another: what follows it has to be opened. */
export class RequestView {
  #id;
  /** @type {Overview | undefined} */
  #overview;
  /** @type {Choices | undefined} */
  #choices;
  #hasAsked = false;
  #title = title("A request");
  #time = element("p", { class: "time" });
  #waiting = element("p", { class: "remark" });
  #card = element("article", {}, element("div", {}, this.#title, this.#time, this.#waiting));
  #outcome = element("p", { class: "outcome", role: "status", tabindex: "-1" });
  #next = element("a", { class: "button", href: "#" });
  #ending = element("footer", { hidden: "" }, this.#outcome, this.#next);
  root = element("div", { class: "request" }, this.#card, this.#ending);

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
  }

  get #approval() {
    return this.#overview?.approvals.find(({ id }) => id === this.#id);
  }

  /** @param {Overview} overview */
  update(overview) {
    this.#overview = overview;
    this.#choices?.update(overview);
    const approval = this.#approval;
    this.#ending.hidden = approval !== undefined;
    this.#showTime();
    if (!approval) return this.#showEnding(overview);
    say(this.#waiting, approval.agent_waiting ? "With no answer, this is refused." : "Nothing waits for this any more. If you approve, it happens only if it is asked for again.");
    if (!this.#hasAsked) this.#load();
  }

  #showTime() {
    const approval = this.#approval;
    say(this.#time, approval && this.#overview ? timeLeft(approval.expires_in_ms - (performance.now() - this.#overview.received)) : "");
  }

  /** @param {Overview} overview */
  #showEnding({ closed, approvals }) {
    const ending = closed.find(({ id }) => id === this.#id);
    const hadChoices = this.#choices !== undefined;
    this.#choices?.withdraw();
    this.#choices = undefined;
    say(this.#waiting, "");
    say(this.#outcome, outcomeOf(ending));
    this.#outcome.dataset.state = ending?.state ?? "";
    say(this.#next, approvals.length > 0 ? `Next request (${approvals.length} waiting)` : "Back to the queue");
    this.#next.href = approvals.length > 0 ? `#request=${approvals[0].id}` : "#";
    if (hadChoices) this.#outcome.focus();
  }

  async #load() {
    this.#hasAsked = true;
    const problem = element("p", { class: "problem", role: "alert" });
    this.#card.append(problem);
    while (this.root.isConnected && this.#approval) {
      try {
        await this.#draw();
        break;
      } catch (error) {
        say(problem, explain(error));
        await sleep(error instanceof ServerError ? 1000 : 10_000);
      }
    }
    problem.remove();
    for (; this.root.isConnected && this.#approval; await sleep(250)) this.#showTime();
  }

  async #draw() {
    const { shown, card, parts } = await loadCard(this.#id);
    say(this.#title, card.headline);
    this.#card.append(...parts, element("a", { class: "button", href: `#live=${card.sandbox}` }, `Watch sandbox ${card.sandbox} live`));
    if (!this.#approval || !this.#overview) return;
    this.#choices = new Choices(shown, card);
    this.#choices.update(this.#overview);
    this.root.append(this.#choices.root);
  }
}
