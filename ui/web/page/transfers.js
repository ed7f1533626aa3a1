/** Sending PDFs from this device, and fetching an export. */

import { byId, carryOut, make } from "./dom.js";
import { send } from "./link.js";
import { say, sayFailure } from "./views/notices.js";

const CREATED = 201;
const FILE_KEPT = 600_000; // milliseconds, for the user to say where it goes

const chooser = byId("files", HTMLInputElement);
let queue = Promise.resolve();

/** @param {File[]} files */
async function upload(files) {
  const failures = [];
  for (const file of files) failures.push(await sendFile(file));
  sayFailure([...new Set(failures)].join(" ").trim());
}

/**
 * `fetch` would tell nothing of the progress.
 * @param {File} file
 * @returns {Promise<string>} Why it failed, or "".
 */
function sendFile(file) {
  const request = new XMLHttpRequest();
  const lost = `${file.name} could not be sent.`;
  say(`Sending ${file.name}…`);
  request.upload.onprogress = ({ loaded, total }) =>
    say(`Sending ${file.name}… ${Math.floor((100 * loaded) / total)}%`);
  request.open("POST", `/scores?${new URLSearchParams({ name: file.name })}`);
  return new Promise((resolve) => {
    request.onloadend = () => {
      const explained = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
      resolve(request.status === CREATED ? "" : explained ? request.responseText : lost);
    };
    request.send(file);
  });
}

/** @param {FileList | null | undefined} list */
function take(list) {
  const files = [...(list ?? [])];
  if (files.length) queue = queue.then(() => upload(files));
}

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
    sayFailure(error instanceof TypeError ? "The copy could not be fetched." : /** @type {Error} */ (error).message);
  }
}

carryOut("DownloadMarks", download);
carryOut("DownloadReview", download);
carryOut("Upload", () => chooser.click());
chooser.addEventListener("change", () => {
  take(chooser.files);
  chooser.value = "";
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  take(event.dataTransfer?.files);
});
