/** While the network is down: saying so, and turning among the views that the computer sent beforehand. */

/** @import { Leafing, Opening, ShownBand, State } from "../types" */

import { byId, fill, icon, labelled, make, whenChanged } from "../dom.js";
import { isConnected, onConnection, onState } from "../link.js";
import { currentView, showMusic } from "../music.js";
import { keepSpareInk } from "../pencil/ink.js";
import { keepSpare } from "./pages.js";

export const FORWARD = 1;
export const BACK = -1;
const RETRY = 2000; // milliseconds
const LEAF_LENGTH = 2; // more than any band's top

const message = make("p", "");
const label = make("span", "");
const buttons = [
  labelled({ label: "Previous", icon: "chevron-left" }, () => turnAlone(BACK)),
  labelled({ label: "Next", icon: "chevron-right" }, () => turnAlone(FORWARD)),
];
message.setAttribute("role", "alert");
fill(byId("alone"), icon("wifi-off"), message, label, ...buttons); // now, while its icons can be fetched

/** @type {Leafing} */
let leafing = { edition: "", views: [], keys: {} };
/** @type {{edition: string, page: number} | undefined} */
let reached;

/** The page that was turned to, of which the computer has not heard. */
export function turnedTo() {
  return reached;
}

/**
 * @param {string} key
 * @returns {number} The way that it turns, or 0.
 */
export function directionOf(key) {
  return leafing.keys[key] ?? 0;
}

/**
 * A turn that is half done is first completed, or undone.
 * @param {number} direction
 */
export function turnAlone(direction) {
  const view = currentView();
  if (!view || view.edition !== leafing.edition) return;
  const here = startOf(view.music.bands);
  const views = direction === FORWARD ? leafing.views : [...leafing.views].reverse();
  const index = views.findIndex(({ bands }) => (startOf(bands) - here) * direction > 0);
  const next = views[index];
  if (!next?.bands[0]) return;
  const ahead = sizesIn([1, -1, 2].flatMap((step) => views[index + step] ?? []));
  const music = { ...view.music, bands: next.bands, ahead, seams: [], inset: null, cursor: null, signs: [], loop: [] };
  showMusic(view.snapshot, { ...music, layers: next.layers }, view.edition);
  label.textContent = next.label;
  reached = { edition: view.edition, page: next.bands[0].band.page };
}

/**
 * Where the earliest music among them lies in the book. Of two leaves on a page, the left comes first.
 * @param {ShownBand[]} bands
 */
function startOf(bands) {
  const places = bands.map(({ band }) => {
    const leaf = 2 * band.page + Math.ceil(band.left);
    return band.inset ? Infinity : LEAF_LENGTH * leaf + band.top;
  });
  return Math.min(...places);
}

/** @param {Opening[]} views */
function sizesIn(views) {
  return views.flatMap(({ bands }) => bands.map(({ size }) => size));
}

let asked = new AbortController();

/** @param {string} link */
async function fetchLeafing(link) {
  asked.abort();
  asked = new AbortController();
  const { signal } = asked;
  try {
    leafing = await (await fetch(`/leafing/${link}`, { signal })).json();
  } catch {
    setTimeout(() => signal.aborted || !isConnected() || fetchLeafing(link), RETRY);
    return;
  }
  const view = currentView();
  if (view?.edition !== leafing.edition) return;
  const here = startOf(view.music.bands);
  const distance = (/** @type {Opening} */ { bands }) => Math.max(startOf(bands) - here, 2 * (here - startOf(bands)));
  const nearest = [...leafing.views].sort((one, other) => distance(one) - distance(other));
  keepSpare(sizesIn(nearest));
  keepSpareInk(nearest.flatMap(({ layers }) => layers));
}

const keepUp = whenChanged((/** @type {string} */ link, /** @type {number} */ _revision) => fetchLeafing(link));

onState((/** @type {State} */ { snapshot, link, leafing: revision }) => {
  keepUp(link, revision);
  reached = undefined;
  label.textContent = "page_label" in snapshot.scene ? snapshot.scene.page_label : "";
});

onConnection((connected) => {
  const turnable = currentView()?.edition === leafing.edition && leafing.views.length > 0;
  const advice = turnable ? "Turn by hand until it is back." : "Is leafturn still sharing?";
  message.textContent = connected ? "" : `No connection to the computer. ${advice}`;
  for (const button of buttons) button.hidden = !turnable;
  document.body.classList.toggle("alone", !connected);
});
