/** From a pen, a finger or a mouse to what is written. A palm writes nothing, and nothing that writes turns a page. */

/** @import { InkLayer, Nib, PencilBar, Written } from "../types" */

import { byId, make, themed } from "../dom.js";
import { isConnected, onConnection, send } from "../link.js";
import { currentView, pixelAt, repaint, room } from "../music.js";
import { enter, paintWritten } from "./ink.js";
import { post } from "./outbox.js";

const MOST_POINTS = 1000; // as in commands.py
const PALM = 70; // CSS pixels across a touch, from which it is no finger's
const PEN_IN_HAND = 60_000; // milliseconds after a pen was last seen, for which no touch writes
const PEN_NEAR = 1500; // the same, for which none turns a page
const PEN_JUST_LIFTED = 250; // and none presses a button
const HOLD_EVERY = 700;
const ERASE_EVERY = 60;
const ERASER_END = 32; // among a pen's buttons

/**
 * @typedef {object} Gesture
 * @property {number} pointer
 * @property {string} type
 * @property {Omit<PencilBar, "tools" | "options" | "others" | "notice">} pencil
 * @property {InkLayer} [layer] The first that it has met. The eraser's is the latest.
 * @property {[number, number][]} points
 * @property {boolean} joins
 * @property {number} posted When a piece of it last was.
 */

/** @type {Gesture | undefined} */
let gesture;
/** @type {Set<number>} Pointers that are down on the music, and are not for turning. */
const resting = new Set();
let penSeen = -Infinity;
let penTouched = -Infinity;
let held = -Infinity;
let nextFrame = 0;
let palmOnButtons = false;
/** @type {Nib | undefined} In hand when the network went. */
let interrupted;

const wet = room.appendChild(make("canvas", "wet"));
const context = /** @type {CanvasRenderingContext2D} */ (wet.getContext("2d"));

function pencilNow() {
  const scene = currentView()?.snapshot.scene;
  return scene?.kind === "ScoreSnapshot" ? scene.pencil : null;
}

/** @param {PointerEvent} event */
function isPalm({ pointerType, width, height }) {
  return pointerType === "touch" && Math.max(width, height) >= PALM;
}

/** @param {PointerEvent} event */
function goDown(event) {
  const pencil = pencilNow();
  const isPen = event.pointerType === "pen";
  const sincePen = performance.now() - penSeen;
  if (!pencil || !(pencil.tools.length || isPen || sincePen < PEN_NEAR)) return;
  event.stopPropagation();
  resting.add(event.pointerId);
  hold();
  const erasing = (event.buttons & ERASER_END) !== 0;
  const unmeant = isPalm(event) || (event.pointerType === "touch" && sincePen < PEN_IN_HAND);
  if (gesture || unmeant || !(event.button === 0 || erasing)) return;
  const nib = erasing ? { tool: "eraser", colour: 0, grade: 1, finger: 1 } : pencil.nib;
  if (!isConnected() && (nib.tool === "eraser" || nib.tool === "text")) return; // what they do could not be shown
  if (!pencil.tools.length) take(pencil.nib);
  const { pointerId: pointer, pointerType: type } = event;
  gesture = { pointer, type, pencil: { ...pencil, nib }, points: [], joins: false, posted: 0 };
  room.setPointerCapture(pointer);
  follow(gesture, event);
}

/** @param {PointerEvent} event */
function move(event) {
  if (event.pointerType === "pen" && pencilNow()?.tools.length) hold();
  if (gesture?.pointer !== event.pointerId) return;
  if (isPalm(event)) {
    end();
    return;
  }
  const events = event.getCoalescedEvents?.() ?? []; // which plain http lacks
  for (const step of events.length ? events : [event]) follow(gesture, step);
}

/** @param {PointerEvent} event */
function lift(event) {
  // While a pen is near, a touch that began before it was a palm too.
  if (resting.delete(event.pointerId) || performance.now() - penSeen < PEN_NEAR) event.stopPropagation();
  if (gesture?.pointer !== event.pointerId) return;
  const takenBack = event.type === "pointercancel" && gesture.type === "touch"; // as the system does with a palm
  if (!takenBack && (gesture.points.length > 1 || !gesture.joins)) postPiece(gesture);
  end();
}

/**
 * @param {Gesture} gesture
 * @param {PointerEvent} event
 */
function follow(gesture, event) {
  const { x, y } = pixelAt(event);
  const { tool } = gesture.pencil.nib;
  const under = !gesture.layer || tool === "eraser" ? layerUnder(x, y) : undefined;
  if (under && under.paper.whole !== gesture.layer?.paper.whole) {
    postPiece(gesture);
    Object.assign(gesture, { layer: under, points: [] });
  }
  if (!gesture.layer) return;
  if (tool === "text" || tool === "fingering") gesture.points.splice(1);
  const tenths = (/** @type {number} */ length) => Math.round(10 * length) / 10;
  gesture.points.push([tenths(x - gesture.layer.left), tenths(y - gesture.layer.top)]);
  const due = tool === "eraser" && performance.now() > gesture.posted + ERASE_EVERY;
  if (due || gesture.points.length === MOST_POINTS) postPiece(gesture);
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(paintWet);
}

/**
 * @param {number} x
 * @param {number} y
 */
function layerUnder(x, y) {
  return currentView()?.music.layers.find(({ left, top, paper: { shown } }) => {
    const [across, down] = [x - left - shown.left, y - top - shown.top];
    return across >= 0 && across < shown.width && down >= 0 && down < shown.height;
  });
}

/**
 * @param {Gesture} gesture
 * @returns {Omit<Written, "id"> | undefined}
 */
function writtenBy({ layer, pencil: { nib, colour, spaces }, points, joins }) {
  return layer && { paper: layer.paper, nib, points, joins, colour, size: spaces * layer.paper.space };
}

/** @param {Gesture} gesture */
function postPiece(gesture) {
  const written = writtenBy(gesture);
  if (!written?.points.length) return;
  post(written);
  Object.assign(gesture, { points: gesture.points.slice(-1), joins: true, posted: performance.now() });
  if (written.nib.tool !== "eraser") repaint();
}

function end() {
  gesture = undefined;
  paintWet();
}

/** On a canvas of its own, so that a moving pen repaints no page. */
function paintWet() {
  const written = gesture && writtenBy(gesture);
  wet.hidden = !written;
  if (!gesture?.layer || !written) return;
  const pages = byId("pages", HTMLCanvasElement);
  if (wet.width !== pages.width || wet.height !== pages.height) {
    Object.assign(wet, { width: pages.width, height: pages.height });
    wet.style.cssText = pages.style.cssText;
  }
  wet.classList.toggle("highlight", written.nib.tool === "highlighter");
  context.clearRect(0, 0, wet.width, wet.height);
  context.save();
  enter(context, gesture.layer);
  paintWritten(context, written);
  if (written.nib.tool === "eraser") {
    const [x = 0, y = 0] = written.points.at(-1) ?? [];
    Object.assign(context, { strokeStyle: themed("faint"), lineWidth: devicePixelRatio });
    context.beginPath();
    context.arc(x, y, written.size / 2, 0, 2 * Math.PI);
    context.stroke();
  }
  context.restore();
}

function hold() {
  if (performance.now() > held + HOLD_EVERY / 2 && send({ kind: "hold" })) held = performance.now();
}

/** @param {Nib} nib */
function take({ tool, colour, grade, finger }) {
  send({ kind: "pencil", nib: [tool, colour, grade, finger] });
}

/** @param {PointerEvent} event */
function notePen(event) {
  if (event.pointerType !== "pen") return;
  penSeen = performance.now();
  if (gesture?.type === "pen") penTouched = penSeen;
  if (gesture?.type === "touch") end(); // it was the hand that holds the pen
}

for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup"])) {
  addEventListener(type, notePen, true);
}
room.addEventListener("pointerdown", goDown, true);
room.addEventListener("pointermove", move, true);
addEventListener("pointerup", lift, true);
addEventListener("pointercancel", lift, true);
// Or an iPad takes quick strokes for its own handwriting, and drops some.
room.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
setInterval(() => resting.size && hold(), HOLD_EVERY);
addEventListener("blur", () => resting.clear());

// The buttons lie where a writing hand rests.
const footer = byId("pencil").parentElement;
footer?.addEventListener("pointerdown", (event) => {
  const besidePen = gesture?.type === "pen" || performance.now() - penTouched < PEN_JUST_LIFTED;
  palmOnButtons = isPalm(event) || (event.pointerType === "touch" && besidePen);
});
footer?.addEventListener(
  "click",
  (event) => {
    if (event.detail && (palmOnButtons || gesture?.type === "pen")) event.stopPropagation();
  },
  true,
);

onConnection((connected) => {
  const pencil = pencilNow();
  if (!connected && pencil?.tools.length) interrupted = pencil.nib;
  if (!connected) return;
  if (interrupted) take(interrupted);
  if (resting.size) hold();
  interrupted = undefined;
});

wet.hidden = true;
