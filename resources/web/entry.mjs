import { element, explain, say, title } from "./dom.mjs";
import { pair, signIn } from "./passkey.mjs";
import { ask } from "./server.mjs";

/**
 * @param {string} heading
 * @param {string} label
 * @param {() => Promise<void>} act
 */
function entryView(heading, label, act) {
  const words = element("p");
  const problem = element("p", { class: "problem", role: "alert" });
  const button = element("button", { class: "primary" }, label);
  button.onclick = async () => {
    button.disabled = true;
    say(problem, "");
    await act().catch((error) => say(problem, explain(error)));
    button.disabled = false;
  };
  if (!window.PublicKeyCredential) say(problem, "This browser has no passkeys. Open the page in the phone's own.");
  return { root: element("div", {}, element("article", {}, title(heading), words), element("footer", {}, problem, button)), words, problem, button };
}

/** @param {() => void} onDone */
export function signInView(onDone) {
  const view = entryView("Sign in", "Sign in with a passkey", () => signIn().then(onDone));
  say(view.words, "Use the passkey that this device was paired with. If it has none, ask the operator for a pairing code.");
  return { root: view.root };
}

/**
 * @param {string} code
 * @param {() => void} onDone
 */
export function pairingView(code, onDone) {
  let person = "";
  const view = entryView("Pair this device", "Create a passkey", () => pair(code, person).then(onDone));
  view.button.hidden = true;
  ask("invitation", { code }).then(
    (invitation) => {
      person = invitation.person;
      say(view.words, `Its passkey will sign your decisions, and the log will name you as ${person}.`);
      view.button.hidden = false;
    },
    (error) => say(view.problem, explain(error)),
  );
  return { root: view.root };
}
