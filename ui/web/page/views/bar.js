/** The bar along the bottom, with the status. It has room of its own, so it never covers music. */

/** @import { Button, Progress, Scene } from "../types" */

import { buttonFor, buttonsIn, byId, fill, labelled, make, whenChanged, words } from "../dom.js";
import { send } from "../link.js";

const DOT = "  ·  "; // as in wording.py

const bar = byId("bar");
const level = byId("level");
const showButtons = buttonsIn(byId("tools"));

/** @param {Scene} scene */
export function showBar(scene) {
  const { status } = scene;
  const score = scene.kind === "ScoreSnapshot" ? scene : null;
  bar.classList.toggle("lit", status.lit);
  bar.classList.toggle("warning", status.warning);
  bar.classList.toggle("quiet", score?.buttons_shown === false);
  bar.classList.toggle("tools", "music" in scene && score?.buttons_shown !== false);
  showStatus(status.text);
  showLevel(status.level);
  showTitle(score?.title ?? "", score?.page_label ?? "");
  showOffer(score?.offer ?? null);
  showProgress(scene.kind === "LibrarySnapshot" ? scene.progress : null);
  showButtons(scene.buttons);
}

const showStatus = whenChanged((/** @type {string} */ text) => {
  const [state = "", ...remarks] = text.split(DOT);
  fill(byId("status"), make("span", "", state), ...remarks.map((remark) => ` · ${remark}`));
});

const showLevel = whenChanged((/** @type {number | null} */ share) => {
  level.hidden = share === null;
  level.style.setProperty("--share", String(share ?? 0));
});

const showTitle = whenChanged((/** @type {string} */ title, /** @type {string} */ pageLabel) => {
  byId("title").textContent = title;
  byId("page-label").textContent = pageLabel;
});

const showOffer = whenChanged((/** @type {Button | null} */ offer) => fill(byId("offer"), offer && buttonFor(offer)));

const showProgress = whenChanged((/** @type {Progress | null} */ progress) => {
  const holder = byId("progress");
  holder.hidden = !progress;
  if (!progress) return;
  holder.style.setProperty("--share", String(progress.share));
  fill(holder, words("doing", progress.text), words("", progress.remaining), make("span", "meter"));
});

function wake() {
  send({ kind: "gesture", name: "stop picking" });
  send({ kind: "gesture", name: "show buttons" });
}

bar.append(Object.assign(labelled({ label: "Buttons", icon: "menu" }, wake), { id: "wake" }));
bar.addEventListener("click", wake);
byId("tools").addEventListener("pointerdown", () => send({ kind: "gesture", name: "show buttons" }));
