import { element, explain, say } from "./dom.mjs";
import { decide } from "./passkey.mjs";

/** The foot of a card: a note, and the two answers. */
export class Choices {
  #credential = "";
  #isOpen = false;
  #isArmed = false;
  #hasApproved = false;
  /** @type {AbortController | undefined} */
  #signing;
  #shown;
  #request;
  #progress = element("p", { class: "progress", role: "status" });
  #problem = element("p", { class: "problem", role: "alert" });
  #note = element("input", { maxlength: "2000", "aria-label": "Note for the agent", placeholder: "Note for the agent, if you deny (optional)" });
  #deny = element("button", { class: "danger" }, "Deny");
  #approve;

  /**
   * @param {string} shown
   * @param {import("./card.mjs").Card} card
   */
  constructor(shown, { request, covers, approving }) {
    this.#request = request;
    this.#shown = shown;
    this.#approve = element("button", { class: "primary" }, approving);
    const buttons = element("div", { class: "pair" }, this.#deny, ...(approving ? [this.#approve] : []));
    this.root = element("footer", {}, this.#problem, this.#progress, element("p", { class: "covers" }, covers), this.#note, buttons);
    this.#deny.onclick = () => this.#choose(false);
    this.#approve.onclick = () => this.#choose(true);
    // The tap that opened the card must not also answer it.
    setTimeout(() => {
      this.#isArmed = true;
      this.#refresh();
    }, 1000);
    this.#refresh();
  }

  /** @param {import("./server.mjs").Overview} overview */
  update({ credential, isCurrent, person, approvals }) {
    const approval = approvals.find(({ id }) => id === this.#request);
    const hasApproved = approval?.approved_by.includes(person) ?? false;
    // While others have yet to approve, one can still deny.
    if (hasApproved && !this.#hasApproved) this.#signing = undefined;
    this.#hasApproved = hasApproved;
    say(this.#progress, approval?.progress ?? "");
    this.#credential = credential;
    this.#isOpen = isCurrent;
    this.#refresh();
  }

  /** Takes down the device's own question too, if that is up. */
  withdraw() {
    this.#signing?.abort();
    this.root.remove();
  }

  #refresh() {
    this.#deny.disabled = !this.#isOpen || !this.#isArmed || this.#signing !== undefined;
    this.#approve.disabled = this.#deny.disabled || this.#hasApproved;
  }

  /** @param {boolean} approve */
  async #choose(approve) {
    this.#signing = new AbortController();
    this.#refresh();
    say(this.#problem, "");
    try {
      await decide({ shown: this.#shown, approve, note: this.#note.value.trim(), credential: this.#credential }, this.#signing.signal);
    } catch (error) {
      say(this.#problem, explain(error));
      this.#signing = undefined;
      this.#refresh();
    }
  }
}
