import { element, say, title } from "./dom.mjs";

/** @typedef {{href: string, text: string, detail: string}} Row */

/**
 * Keeps the rows that stay, and with them the focus.
 * @param {HTMLElement} list
 * @param {Row[]} rows
 */
function showRows(list, rows) {
  const wanted = new Map(rows.map((row) => [row.href, row]));
  const links = new Map(Array.from(list.querySelectorAll("a"), (link) => [link.getAttribute("href") ?? "", link]));
  for (const [href, link] of links) if (!wanted.has(href)) link.parentElement?.remove();
  for (const { href, text, detail } of rows) {
    const link = links.get(href) ?? list.appendChild(element("li")).appendChild(element("a", { href }));
    if (link.textContent !== text + detail) link.replaceChildren(element("strong", {}, text), element("span", {}, detail));
  }
}

/** @param {import("./server.mjs").Sandbox} sandbox */
function stateOf({ state, control }) {
  if (state !== "running") return state;
  return { person: "a person has taken over", paused: "paused" }[control] ?? "running";
}

/** @returns {import("./server.mjs").View} */
export function queueView() {
  const heading = title("Requests");
  const requests = element("ul", { class: "rows held", "aria-label": "Requests" });
  const running = element("ul", { class: "rows" });
  const section = element("section", {}, element("h2", {}, "Sandboxes"), running);
  const signer = element("p", { class: "remark" });
  return {
    root: element("article", {}, heading, requests, section, signer),
    update({ approvals, sandboxes, person }) {
      say(heading, approvals.length > 0 ? "Waiting for you" : "Nothing waits for you");
      showRows(requests, approvals.map(({ id, headline, sandbox, progress }) => ({ href: `#request=${id}`, text: headline, detail: `Sandbox ${sandbox}${progress && `. ${progress}`}` })));
      showRows(running, sandboxes.map((one) => ({ href: `#live=${one.id}`, text: one.task || "No task was given", detail: `Sandbox ${one.id}, ${stateOf(one)}` })));
      section.hidden = sandboxes.length === 0;
      say(signer, `You decide as ${person}.`);
    },
  };
}
