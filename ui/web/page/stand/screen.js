/** Filling the screen and keeping it awake. A browser allows either only after a tap or a key. */

/** @import { Snapshot } from "../types" */

import { byId, whenChanged } from "../dom.js";
import { isConnected, onConnection, send } from "../link.js";

const REWIND_SECONDS = 4; // WebKit lets the screen sleep under a video with `loop`

const clip = byId("awake", HTMLVideoElement);
let fullWanted = true;
let awakeWanted = false;

export function wantsFullScreen() {
  return fullWanted;
}

/** @param {Snapshot} snapshot */
export function fitScreen({ full_screen, awake }) {
  fullWanted = full_screen;
  awakeWanted = awake;
  adjust(fullWanted, awakeWanted);
}

const adjust = whenChanged((/** @type {boolean} */ _full, /** @type {boolean} */ _awake) => {
  if (!fullWanted && document.fullscreenElement) document.exitFullscreen();
  if (!awakeWanted) clip.pause();
  ask();
});

function ask() {
  if (awakeWanted && clip.paused) clip.play().catch(() => {}); // refused until there has been a tap
  if (fullWanted && !document.fullscreenElement && !isTyping() && navigator.userActivation?.isActive !== false) {
    document.documentElement.requestFullscreen?.({ navigationUI: "hide" }).catch(() => {});
  }
}

/** An iPad leaves full screen for its keyboard. */
function isTyping() {
  return document.activeElement instanceof HTMLInputElement;
}

/** Once a gesture has started it, it may be started at any time. */
async function unlockClip() {
  await clip.play().catch(() => {});
  if (!awakeWanted) clip.pause();
}

/** @param {Event} event */
function atGesture({ target }) {
  if (clip.paused) unlockClip();
  const choosingFiles = target instanceof Element && target.closest("[data-command=Upload], #files");
  if (!choosingFiles) ask();
}

addEventListener("click", atGesture, { capture: true });
addEventListener("keyup", (event) => event.key === "Escape" || atGesture(event));
document.addEventListener("visibilitychange", ask);
document.addEventListener("fullscreenchange", () => {
  if (document.fullscreenElement || !fullWanted || isTyping() || document.hidden || !document.hasFocus()) return;
  fullWanted = false; // the user has left it
  if (isConnected()) send({ kind: "gesture", name: "leave full screen" });
});
clip.addEventListener("timeupdate", () => {
  if (clip.currentTime > REWIND_SECONDS) clip.currentTime = 0;
});
onConnection((connected) => {
  if (connected && clip.error) clip.load();
});
