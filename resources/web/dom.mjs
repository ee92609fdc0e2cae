/**
 * The one way in which elements are made. Strings become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} selector Of something in index.html. */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * A screen reader would announce the same text again.
 * @param {HTMLElement} place
 * @param {string} text
 */
export function say(place, text) {
  if (place.textContent !== text) place.textContent = text;
}

/** @param {string} text */
export const title = (text) => element("h1", { tabindex: "-1" }, text);

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof DOMException && error.name === "NotAllowedError") return "The passkey was not used.";
  return error instanceof Error ? error.message : String(error);
}
