import { element, explain, part, say, sleep } from "./dom.mjs";
import { pairingView, signInView } from "./entry.mjs";
import { liveView } from "./live.mjs";
import { queueView } from "./queue.mjs";
import { RequestView } from "./request.mjs";
import { ask, ServerError, ticket } from "./server.mjs";

/** @type {import("./server.mjs").Overview | undefined} */
let overview;
/** @type {import("./server.mjs").View} */
let view = { root: element("div") };
let poll = new AbortController();
let isFollowing = false;

function chooseView() {
  // In the fragment, a pairing code reaches no proxy's log.
  const place = new URLSearchParams(location.hash.slice(1));
  const [code, request, live] = ["pair", "request", "live"].map((name) => place.get(name));
  const enter = () => {
    if (code) history.replaceState(null, "", "/");
    overview = undefined;
    poll.abort();
    showView();
  };
  if (code) return pairingView(code, enter);
  if (!ticket.get()) return signInView(enter);
  return request ? new RequestView(request) : live ? liveView(live) : queueView();
}

function showView() {
  view = chooseView();
  part("main").replaceChildren(view.root);
  showOverview();
  view.root.querySelector("h1")?.focus();
  scrollTo(0, 0);
  if (ticket.get() && !isFollowing) follow();
}

/** @param {string} trouble */
function showOverview(trouble = "") {
  const waiting = overview?.approvals.length ?? 0;
  document.title = waiting > 0 ? `(${waiting}) Glovebox` : "Glovebox";
  say(part("#queue"), waiting > 0 ? `${waiting} waiting` : "Glovebox");
  part("#halt").hidden = !overview || overview.halted;
  if (trouble || overview?.isCurrent !== false)
    say(part("#trouble"), trouble || (overview?.halted ? "Everything is stopped, until the operator lets it go on." : ""));
  if (overview) view.update?.(overview);
}

/** @param {import("./server.mjs").Overview} latest */
function take(latest) {
  const known = new Set(overview?.approvals.map(({ id }) => id));
  const fresh = latest.approvals.find(({ id }) => !known.has(id));
  if (fresh) say(part("#news"), `A request waits: ${fresh.headline}`);
  overview = { ...latest, received: performance.now(), isCurrent: true };
  showOverview();
}

/** Each question is answered when something changes, which passes through any proxy. */
async function follow() {
  isFollowing = true;
  while (ticket.get()) {
    const used = ticket.get();
    poll = new AbortController();
    try {
      take(await ask("overview", { known: overview?.isCurrent ? overview.version : "" }, poll));
    } catch (error) {
      if (used !== ticket.get()) continue;
      if (error instanceof ServerError && error.status === 401) {
        ticket.set("");
        overview = undefined;
        if (location.hash.startsWith("#pair=")) showOverview();
        else showView();
        continue;
      }
      if (overview) overview.isCurrent = false;
      showOverview(poll.signal.aborted ? "" : `${explain(error)} Trying again…`);
      if (!poll.signal.aborted) await sleep(1000);
    }
  }
  isFollowing = false;
}

const question = /** @type {HTMLDialogElement} */ (part("dialog"));
part("#halt").onclick = () => {
  question.returnValue = "";
  question.showModal();
};
question.onclose = () => {
  if (question.returnValue === "halt") ask("halt").catch((error) => alert(`It may not have stopped. ${explain(error)}`));
};
addEventListener("hashchange", showView);
// The question that was open while the phone slept, or changed networks, may be lost.
document.addEventListener("visibilitychange", () => document.hidden || poll.abort());
for (const change of ["online", "offline"]) addEventListener(change, () => poll.abort());
showView();
