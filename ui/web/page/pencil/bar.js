/** The pencil's buttons, which stand in place of the bar, and fetching an export. */

/** @import { Button, PencilBar } from "../types" */

import { buttonFor, byId, carryOut, fill, make, whenChanged } from "../dom.js";
import { onState, send } from "../link.js";
import { say } from "../views/notices.js";

const FAILURE_SHOWN = 8000; // milliseconds
const FILE_KEPT = 600_000; // for the user to say where it goes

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

async function download() {
  if (!byId("panel").hidden) send({ kind: "gesture", name: "cancel" });
  say("Exporting…");
  try {
    const response = await fetch("/export.pdf");
    if (!response.ok) throw new Error(await response.text());
    const [, name = ""] = response.headers.get("Content-Disposition")?.split("''") ?? [];
    const address = URL.createObjectURL(await response.blob());
    Object.assign(make("a", ""), { href: address, download: decodeURIComponent(name) }).click();
    setTimeout(() => URL.revokeObjectURL(address), FILE_KEPT);
    say("");
  } catch (error) {
    say(error instanceof TypeError ? "The copy could not be fetched." : /** @type {Error} */ (error).message);
    setTimeout(say, FAILURE_SHOWN, "");
  }
}

onState(({ snapshot: { scene } }) => showPencil(scene.kind === "ScoreSnapshot" ? scene.pencil : null));
carryOut("DownloadMarks", download);
carryOut("DownloadReview", download);
