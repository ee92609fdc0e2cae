import { element } from "./dom.mjs";

/**
 * Where an action aimed, in the guest's pixels.
 * @typedef {{points: number[][], rect: number[], drag: boolean}} Mark
 */

/** @param {Uint8Array<ArrayBuffer>} png */
export const decodePng = (png) => createImageBitmap(new Blob([png], { type: "image/png" }));

/** @param {HTMLCanvasElement} canvas */
export const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * A frame for the target, open rings, and a line for a drag, in a colour that shows on any picture.
 * @param {CanvasRenderingContext2D} pen
 * @param {Mark} mark
 * @param {number} unit The guest's pixels to one of the page's.
 */
function paintMark(pen, { points, rect: [left, top, width, height], drag }, unit) {
  const shape = new Path2D();
  const gap = 4 * unit;
  if (width > 0) shape.rect(left - gap, top - gap, width + 2 * gap, height + 2 * gap);
  points.forEach(([x, y], index) => {
    const radius = (drag && index < points.length - 1 ? 3 : 10) * unit;
    if (drag && index > 0) {
      shape.moveTo(points[index - 1][0], points[index - 1][1]);
      shape.lineTo(x, y);
    }
    if (!drag && x >= left && x < left + width && y >= top && y < top + height) return;
    shape.moveTo(x + radius, y);
    shape.arc(x, y, radius, 0, 2 * Math.PI);
  });
  pen.lineJoin = "round";
  for (const [color, thickness] of /** @type {const} */ ([["white", 4.5], ["#ff2d78", 2.5]])) {
    pen.strokeStyle = color;
    pen.lineWidth = thickness * unit;
    pen.stroke(shape);
  }
}

/**
 * @param {ImageBitmap} picture
 * @param {Mark} mark
 * @param {number[]} area
 * @param {string} label
 */
function cutOut(picture, mark, [left, top, width, height], label) {
  const usualWidth = 360;
  const canvas = element("canvas", { width: `${width}`, height: `${height}`, role: "img", "aria-label": label });
  const pen = penOf(canvas);
  pen.translate(-left, -top);
  pen.drawImage(picture, 0, 0);
  paintMark(pen, mark, width / usualWidth);
  return canvas;
}

/**
 * The whole screen and, if something is marked, a close-up that can be read on a phone.
 * @param {ImageBitmap} picture
 * @param {Mark} mark
 * @param {string} read The words at the mark.
 */
export function markedPicture(picture, mark, read) {
  const figure = element("figure", {}, cutOut(picture, mark, [0, 0, picture.width, picture.height], "The screen when the agent asked"));
  const [x, y, targetWidth, targetHeight] = mark.rect[2] > 0 ? mark.rect : [...(mark.points.at(-1) ?? []), 1, 1];
  if (targetHeight === undefined) return figure;
  const width = Math.min(picture.width, Math.max(420, targetWidth + 40));
  const height = Math.min(picture.height, Math.max(140, targetHeight + 30));
  const within = (/** @type {number} */ start, /** @type {number} */ last) => Math.round(Math.max(0, Math.min(start, last)));
  // What a button acts on, such as a total, tends to stand above it.
  const top = within(y - ((height - targetHeight) * 3) / 4, picture.height - height);
  const left = within(x - (width - targetWidth) / 2, picture.width - width);
  figure.append(cutOut(picture, mark, [left, top, width, height], `A close-up of the marked place. ${read}`));
  return figure;
}
