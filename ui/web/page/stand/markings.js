/** What is drawn over the pages: a loop, the inset's frame, seams and brackets. Sizes are in units of text. */

/** @import { Box, Frame, Seam, Sign, View } from "../types" */

import { themed } from "../dom.js";

/** @typedef {CanvasRenderingContext2D} Context */

/**
 * @param {Context} context
 * @param {View} view
 */
export function paintMarkings(context, view) {
  const { loop, inset, seams, signs } = view.music;
  context.textBaseline = "middle";
  for (const box of loop) highlight(context, view, box, "warning", "loop", 0.25);
  if (inset) paintFrame(context, view, inset);
  for (const seam of seams) paintSeam(context, view, seam);
  for (const sign of signs) paintSign(context, view, sign);
}

/**
 * Tint the paper, and leave the print as sharp as it is.
 * @param {Context} context
 * @param {View} view
 * @param {Box} box
 * @param {string} colour
 * @param {string} strength
 * @param {number} radius
 */
function highlight(context, { snapshot, unit }, box, colour, strength, radius) {
  context.save();
  context.globalCompositeOperation = snapshot.night ? "lighten" : "multiply";
  context.globalAlpha = Number(themed(`${strength}-strength`));
  context.fillStyle = themed(colour);
  outline(context, box, radius * unit);
  context.fill();
  context.restore();
}

/**
 * The label lies between two lines at the left, where there is least print: above the frame if there is room.
 * @param {Context} context
 * @param {View} view
 * @param {Frame} inset
 */
function paintFrame(context, view, { box, label }) {
  const { unit } = view;
  const line = Math.round(unit / 7);
  const top = Math.max(box.top, 0) + line / 2;
  const bottom = Math.min(box.top + box.height, context.canvas.height) - line / 2;
  const frame = { left: box.left + line / 2, top, width: box.width - line, height: bottom - top };
  highlight(context, view, frame, "accent", "inset", 0.5);
  context.strokeStyle = context.fillStyle = themed("accent");
  context.lineWidth = line;
  outline(context, frame, 0.5 * unit);
  context.stroke();

  useType(context, 0.85 * unit);
  const height = 1.25 * unit;
  const width = Math.min(context.measureText(label).width + 1.2 * unit, box.width);
  const tab = { left: box.left, top: top < 0.75 * unit ? bottom - height / 2 : top - 0.75 * unit, width, height };
  outline(context, tab, height / 2);
  context.fill();
  context.fillStyle = themed("paper");
  context.fillText(label, tab.left + 0.6 * unit, tab.top + 0.54 * height, width - 1.2 * unit);
}

/**
 * @param {Context} context
 * @param {View} view
 * @param {Seam} seam
 */
function paintSeam(context, { unit }, { box, page_above, page_below, goes_on }) {
  const line = Math.round(unit / 10);
  context.fillStyle = themed(goes_on ? "rule" : "accent");
  context.fillRect(box.left, box.top - (line >> 1), box.width, line);
  context.fillStyle = themed("faint");
  useType(context, 0.65 * unit);
  context.fillText(`p. ${page_above + 1}`, box.left + 0.3 * unit, box.top - 0.5 * unit);
  context.fillText(`p. ${page_below + 1}`, box.left + 0.3 * unit, box.top + 0.6 * unit);
}

/**
 * @param {Context} context
 * @param {View} view
 * @param {Sign} sign
 */
function paintSign(context, { unit }, { box, label, after }) {
  const side = after ? 1 : -1;
  const x = box.left + box.width / 2 + side * box.width;
  const hook = x - (side * unit) / 2;
  context.strokeStyle = context.fillStyle = themed("warning");
  context.lineWidth = unit / 8;
  context.beginPath();
  context.moveTo(hook, box.top);
  context.lineTo(x, box.top);
  context.lineTo(x, box.top + box.height);
  context.lineTo(hook, box.top + box.height);
  context.stroke();
  useType(context, 0.8 * unit);
  context.textAlign = after ? "right" : "left";
  context.fillText(label, x, box.top - unit / 2);
}

/**
 * @param {Context} context
 * @param {Box} box
 * @param {number} radius
 */
function outline(context, { left, top, width, height }, radius) {
  const [right, bottom] = [left + width, top + height];
  context.beginPath(); // `roundRect` came only with Safari 16
  context.moveTo(left + width / 2, top);
  context.arcTo(right, top, right, bottom, radius);
  context.arcTo(right, bottom, left, bottom, radius);
  context.arcTo(left, bottom, left, top, radius);
  context.arcTo(left, top, right, top, radius);
  context.closePath();
}

/**
 * @param {Context} context
 * @param {number} pixels
 */
function useType(context, pixels) {
  context.font = `${pixels}px ${themed("type")}`;
}
