import { fromBase64, sha256, toHex } from "./bytes.mjs";
import { element } from "./dom.mjs";
import { decodePng, markedPicture } from "./picture.mjs";
import { ask } from "./server.mjs";

/**
 * @typedef {{name: string, value: string, typed: boolean}} Field
 * @typedef {{kind: string, heading: string, text: string, fields: Field[]} & import("./picture.mjs").Mark} Part
 * @typedef {{sandbox: string, request: string, picture: string, headline: string, parts: Part[], covers: string, approving: string}} Card
 */

/** @param {Field[]} fields */
const fieldList = (fields) =>
  element(
    "dl",
    { class: "fields" },
    ...fields.flatMap(({ name, value, typed }) => [element("dt", {}, name), element("dd", { class: typed ? "typed" : "" }, value)]),
  );

/**
 * @param {Part} part
 * @param {ImageBitmap | undefined} picture
 */
function drawPart(part, picture) {
  const { kind, heading, text, fields } = part;
  if (kind === "picture" && picture) return markedPicture(picture, part, text);
  if (kind === "fields") return fieldList(fields);
  if (kind === "folded") return element("details", {}, element("summary", {}, `Empty fields and tokens (${fields.length})`), fieldList(fields));
  if (kind === "fact") return element("dl", { class: "fact" }, element("dt", {}, heading), element("dd", {}, text));
  const words = element("p", { class: kind }, text);
  return heading ? element("section", {}, element("h2", {}, heading), words) : words;
}

/**
 * All that is drawn comes from `shown`, which is what gets signed, and from the picture whose hash that holds.
 * @param {string} id
 */
export async function loadCard(id) {
  const answer = await ask("card", { id });
  /** @type {string} */
  const shown = answer.card;
  /** @type {Card} */
  const card = JSON.parse(shown);
  const png = fromBase64(answer.picture);
  if (card.request !== id || card.picture !== (png.length > 0 ? toHex(await sha256(png)) : ""))
    throw new Error("The card that arrived is damaged.");
  const picture = png.length > 0 ? await decodePng(png) : undefined;
  return { shown, card, parts: card.parts.map((part) => drawPart(part, picture)) };
}
