/** Taps, swipes and keys. Page pedals are keyboards. */

import { send, sendOr } from "../link.js";
import { currentView, pixelAt, room } from "../music.js";
import { BACK, directionOf, FORWARD, turnAlone } from "./alone.js";

const PATIENCE = 800; // milliseconds for the answer to a turn, after which the page turns by itself
const SLOP = 14; // CSS pixels by which a finger may move and still tap
const SWIPE = 60;
const PALM = 90; // the width of a touch, from which it is no finger's
const MARGIN = 1 / 3; // of the width on either side, where a tap turns while the network is down
const KEY_NAMES = new Map([
  [" ", "space"],
  ["Enter", "return"],
  ["PageUp", "page up"],
  ["PageDown", "page down"],
]);

/** @type {PointerEvent | undefined} */
let began;

// A module that wants the pointer for itself listens on the room in the capture phase, and stops the event.
room.addEventListener("pointerdown", (event) => {
  began = event.isPrimary && event.button === 0 && event.width < PALM ? event : undefined;
});

room.addEventListener("pointerup", (event) => {
  const first = began;
  began = undefined;
  if (first?.pointerId !== event.pointerId) return;
  const [across, down] = [event.clientX - first.clientX, event.clientY - first.clientY];
  if (Math.abs(across) > Math.max(SWIPE, Math.abs(down))) swipe(across > 0 ? BACK : FORWARD);
  else if (Math.hypot(across, down) < SLOP) tap(first);
});

room.addEventListener("contextmenu", (event) => event.preventDefault());

/** @param {number} direction */
function swipe(direction) {
  sendOr({ kind: "swipe", direction }, PATIENCE, () => turnAlone(direction));
}

/** @param {PointerEvent} event */
function tap(event) {
  const { x, y } = pixelAt(event);
  const across = Math.min(Math.max(event.offsetX / room.clientWidth, 0), 1);
  send({ kind: "gesture", name: "show buttons" });
  sendOr({ kind: "tap", x: Math.max(Math.floor(x), 0), y: Math.max(Math.floor(y), 0), across }, PATIENCE, () => {
    if (across < MARGIN || across > 1 - MARGIN) turnAlone(across < MARGIN ? BACK : FORWARD);
  });
}

/**
 * As ui/screens/keys.py has it. Of the keys with Ctrl or Command, all but undo and redo are the browser's, and have none.
 * @param {KeyboardEvent} event
 */
function nameOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const name = KEY_NAMES.get(key) ?? key.replace("Arrow", "").toLowerCase();
  if (altKey) return "";
  if (!ctrlKey && !metaKey) return name;
  if (name === "z") return shiftKey ? "ctrl+y" : "ctrl+z";
  return name === "y" ? "ctrl+y" : "";
}

addEventListener("keydown", (event) => {
  const { target } = event;
  const name = nameOf(event);
  if (!name || event.isComposing || event.repeat) return;
  if (name === "escape") {
    send({ kind: "key", name });
    return;
  }
  const view = currentView();
  const typing = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  const pressing = target instanceof HTMLButtonElement && name === "return";
  const browsing = !view || document.body.matches(".in-menu:not(.alone)");
  if (browsing || typing || pressing || /^(tab|shift|f\d+)$/.test(name)) return;
  event.preventDefault();
  const direction = directionOf(name);
  if (direction) sendOr({ kind: "key", name }, PATIENCE, () => turnAlone(direction));
  else send({ kind: "key", name });
});
