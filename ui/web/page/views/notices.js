/** The notice over the bar: the computer's, unless this device has one of its own. */

import { byId } from "../dom.js";

const FAILURE_SHOWN = 8000; // milliseconds

const notice = byId("notice");
let fromComputer = "";
let own = "";
let fading = 0;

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

/** @param {string} text It goes by itself. */
export function sayFailure(text) {
  say(text);
  fading = setTimeout(say, FAILURE_SHOWN, "");
}
