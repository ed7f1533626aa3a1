/** Sending PDFs from this device, and the notice that says how that, or anything else in the library, has gone. */

import { byId, carryOut } from "../dom.js";

const FAILURE_SHOWN = 8000; // milliseconds
const CREATED = 201;

const notice = byId("notice");
const chooser = byId("files", HTMLInputElement);
let fromComputer = "";
let own = "";
let fading = 0;
let queue = Promise.resolve();

/** @param {string} text */
export function showNotice(text) {
  fromComputer = text;
  const shown = own || text;
  if (shown === notice.textContent) return;
  notice.textContent = shown;
  notice.hidden = !shown;
}

/** @param {string} text */
export function say(text) {
  clearTimeout(fading);
  own = text;
  showNotice(fromComputer);
}

/** @param {File[]} files */
async function upload(files) {
  const failures = [];
  for (const file of files) failures.push(await sendFile(file));
  say([...new Set(failures)].join(" ").trim());
  fading = setTimeout(say, FAILURE_SHOWN, "");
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
