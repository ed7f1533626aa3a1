/** Drawing the music, on a canvas that has one pixel for each of the screen's. */

/** @import { Box, Cursor, Glide, Layer, Music, Snapshot, View } from "./types" */

import { byId, make, themed, whenChanged } from "./dom.js";
import { paintMarkings } from "./stand/markings.js";
import { onPageReady, pictureOf, wantPages } from "./stand/pages.js";

const LONGEST_SIDE = 4096; // as in messages.py
const SHORTEST_SIDE = 64;
const EASING = "cubic-bezier(0.333, 0.667, 0.667, 1)"; // the parabola that `repaint` follows

export const room = byId("music");
const canvas = byId("pages", HTMLCanvasElement);
const cursors = byId("cursors");
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

/** @type {Layer[]} */
const layers = [];
/** @type {View | undefined} */
let view;
/** @type {(Glide & {ends: number, duration: number}) | undefined} */
let gliding;
let nextFrame = 0;
let ratio = 1; // of the canvas's pixels to the style sheets'

/** @param {Layer} layer It is painted over the pages, and under the cursor. */
export function addLayer(layer) {
  layers.push(layer);
}

/** What is on the canvas, unless the library is showing. */
export function currentView() {
  return view;
}

/** Give the canvas the size of its room. */
export function fitRoom() {
  const { width, height } = room.getBoundingClientRect();
  ratio = Math.min(devicePixelRatio, LONGEST_SIDE / Math.max(width, height));
  const [across, down] = [width, height].map((side) => Math.max(Math.floor(side * ratio), SHORTEST_SIDE));
  if (across !== canvas.width || down !== canvas.height) Object.assign(canvas, { width: across, height: down });
  canvas.style.width = `${canvas.width / ratio}px`;
  canvas.style.height = `${canvas.height / ratio}px`;
  repaint();
  return { width: canvas.width, height: canvas.height };
}

/**
 * The canvas's pixel under a pointer. It is not rounded.
 * @param {{clientX: number, clientY: number}} event
 */
export function pixelAt({ clientX, clientY }) {
  const { left, top } = room.getBoundingClientRect();
  return { x: (clientX - left) * ratio, y: (clientY - top) * ratio };
}

/**
 * @param {Snapshot} snapshot
 * @param {Music} music
 * @param {string} edition
 * @param {Glide} [glide]
 */
export function showMusic(snapshot, music, edition, glide) {
  view = { snapshot, music, edition, unit: Number.parseFloat(themed("unit")) * ratio };
  const { bands, ahead, seams, inset, signs, loop, cursor } = music;
  want(edition, snapshot.night, bands, ahead);
  if (glide) {
    const duration = 1000 * Number(themed("glide-seconds"));
    gliding = { ...glide, duration, ends: performance.now() + duration };
  }
  const ofLayers = layers.flatMap((layer) => layer.inputs(snapshot));
  paintIfChanged(edition, snapshot.night, bands, seams, inset, signs, loop, ...ofLayers);
  showCursor(cursor, glide, ratio);
}

export function hideMusic() {
  view = gliding = undefined;
  want("", false, NONE, NONE);
  paintIfChanged();
  showCursor(null, undefined, ratio);
}

/** For a layer that has changed by itself. */
export function repaint() {
  cancelAnimationFrame(nextFrame);
  context.fillStyle = themed("paper");
  context.fillRect(0, 0, canvas.width, canvas.height);
  if (!view) return;
  const left = gliding ? (gliding.ends - performance.now()) / gliding.duration : 0;
  if (!gliding || left <= 0) {
    paintColumns(view, 0, canvas.width, 0);
    return;
  }
  paintColumns(view, 0, gliding.left, 0);
  paintColumns(view, gliding.left, gliding.right, Math.round(gliding.drop * left ** 2));
  paintColumns(view, gliding.right, canvas.width, 0);
  nextFrame = requestAnimationFrame(repaint);
}

/** @type {never[]} */
const NONE = [];
const want = whenChanged(wantPages);
/** @type {(...inputs: unknown[]) => void} */
const paintIfChanged = whenChanged(repaint);

/**
 * @param {View} view
 * @param {number} left
 * @param {number} right
 * @param {number} drop Pixels by which all is lower than it will be.
 */
function paintColumns(view, left, right, drop) {
  context.save();
  context.beginPath();
  context.rect(left, 0, right - left, canvas.height);
  context.clip();
  context.translate(0, drop);
  for (const { size, page, shown } of view.music.bands) {
    const picture = pictureOf(size);
    if (!picture) continue;
    const scale = picture.height / page.height; // not 1 only while an earlier size stands in
    const source = [shown.left - page.left, shown.top - page.top, shown.width, shown.height];
    const [x = 0, y = 0, width = 0, height = 0] = source.map((length) => length * scale);
    context.drawImage(picture, x, y, width, height, shown.left, shown.top, shown.width, shown.height);
  }
  for (const paint of [...layers.map((layer) => layer.paint.bind(layer)), paintMarkings]) {
    context.save();
    paint(context, view);
    context.restore();
  }
  context.restore();
}

/** It is apart from the canvas, so that a note repaints only a sliver of the screen. */
const showCursor = whenChanged(
  /**
   * @param {Cursor | null} cursor
   * @param {Glide | undefined} glide
   * @param {number} ratio
   */
  (cursor, glide, ratio) => {
    const boxes = cursor ? [cursor.box, ...cursor.echoes] : [];
    while (cursors.children.length > boxes.length) cursors.lastElementChild?.remove();
    while (cursors.children.length < boxes.length) cursors.append(make("div", "cursor"));
    cursors.dataset.bar = String(cursor?.bar ?? "");
    boxes.forEach((box, index) => {
      const element = /** @type {HTMLElement} */ (cursors.children[index]);
      place(element, box, ratio);
      element.style.opacity = `var(--${cursor?.state}-strength)`;
      if (glide && gliding && glide.left <= box.left && box.left < glide.right) {
        element.animate(
          { translate: [`0 ${glide.drop / ratio}px`, "0 0"] },
          { duration: gliding.duration, easing: EASING },
        );
      }
    });
  },
);

/**
 * @param {HTMLElement} element
 * @param {Box} box
 * @param {number} ratio
 */
function place(element, box, ratio) {
  element.style.transform = `translate(${box.left / ratio}px, ${box.top / ratio}px)`; // which needs no new layout
  element.style.width = `${box.width / ratio}px`;
  element.style.height = `${box.height / ratio}px`;
}

onPageReady((page) => {
  if (view?.music.bands.some(({ size }) => size.page === page)) repaint();
});
document.fonts.addEventListener("loadingdone", repaint);
