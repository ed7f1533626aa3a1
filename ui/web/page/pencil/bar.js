/** The pencil's buttons, which stand in place of the bar. */

/** @import { Button, PencilBar } from "../types" */

import { buttonFor, byId, fill, make, whenChanged } from "../dom.js";
import { onState } from "../link.js";

/** @param {Button} button */
function pencilButton(button) {
  const element = buttonFor(button);
  if (button.colour || button.dot) {
    const spot = make("span", button.colour ? "swatch" : "grade");
    spot.style.setProperty("--spot", button.colour || String(button.dot));
    fill(element, spot);
  }
  element.classList.toggle("finger", !button.icon);
  return element;
}

const groups = /** @type {const} */ (["tools", "options", "others"]).map((name) => {
  const holder = byId("pencil").appendChild(make("div", `pencil-${name}`));
  const show = whenChanged((/** @type {Button[]} */ buttons) => fill(holder, ...buttons.map(pencilButton)));
  return { name, show };
});

const showPencil = whenChanged((/** @type {PencilBar | null} */ pencil) => {
  document.body.classList.toggle("writing", Boolean(pencil?.tools.length));
  for (const { name, show } of groups) show(pencil?.[name] ?? []);
});

onState(({ snapshot: { scene } }) => showPencil(scene.kind === "ScoreSnapshot" ? scene.pencil : null));
