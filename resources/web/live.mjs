import { fromBase64 } from "./bytes.mjs";
import { element, explain, say, sleep, title } from "./dom.mjs";
import { decodePng, penOf } from "./picture.mjs";
import { ask } from "./server.mjs";

/**
 * @param {string} id
 * @returns {import("./server.mjs").View}
 */
export function liveView(id) {
  const heading = title("A sandbox");
  const canvas = element("canvas", { role: "img", "aria-label": "The sandbox's screen, live", hidden: "" });
  const problem = element("p", { class: "notice", role: "status" });
  const back = element("a", { class: "button", href: "#" });
  const root = element("div", { class: "live" }, element("article", {}, heading, problem, canvas), element("footer", {}, back));
  let known = "";
  let hasStarted = false;

  async function refresh() {
    const { hash, picture } = await ask("screen", { id, known });
    if (picture) {
      const decoded = await decodePng(fromBase64(picture));
      Object.assign(canvas, { width: decoded.width, height: decoded.height, hidden: false });
      penOf(canvas).drawImage(decoded, 0, 0);
      decoded.close();
    }
    known = hash;
    say(problem, "");
  }

  async function follow() {
    for (hasStarted = true; root.isConnected; await sleep(700)) {
      if (document.hidden) continue;
      await refresh().catch((error) => {
        // An old picture would pass for the present one.
        known = "";
        canvas.hidden = true;
        say(problem, explain(error));
      });
    }
  }

  return {
    root,
    update({ approvals, sandboxes }) {
      // Anyone can write a link, so its words are shown only if they name a sandbox.
      if (sandboxes.some((sandbox) => sandbox.id === id)) {
        say(heading, `Sandbox ${id}, live`);
        if (!hasStarted) follow();
      } else if (!hasStarted) say(problem, "There is no such sandbox.");
      const held = approvals.find(({ sandbox }) => sandbox === id);
      say(back, held ? "Go to its request" : "Back to the queue");
      back.href = held ? `#request=${held.id}` : "#";
    },
  };
}
