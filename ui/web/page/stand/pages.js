/**
 * The pictures of the pages. Those on screen and those that may come next are kept ready to draw.
 * The rest of the score is fetched behind them and kept compressed, for when the network is down.
 */

/** @import { PageSize, ShownBand } from "../types" */

import { isConnected, onConnection } from "../link.js";

const READY_PIXELS = 30e6; // for pages that are not on screen
const SPARE_BYTES = 200e6;
const RETRY = 1000; // milliseconds

/** @type {Map<string, Blob>} By address. */
const files = new Map();
/** @type {Map<number, {address: string, picture: ImageBitmap}>} By page. */
const ready = new Map();
/** @type {Set<string>} */
const decoding = new Set();
/** @type {Set<string>} Those that have just failed. */
const resting = new Set();
/** @type {Map<number, PageSize>} By page, the most urgent first. */
let wanted = new Map();
/** @type {PageSize[]} */
let spare = [];
/** @type {{address: string, stop: AbortController} | undefined} */
let fetching;
let edition = "";
let night = false;
/** @type {(page: number) => void} */
let announce = () => {};

/** @param {(page: number) => void} listener */
export function onPageReady(listener) {
  announce = listener;
}

/**
 * Until it has come at this size, it is at an earlier one.
 * @param {PageSize} size
 */
export function pictureOf(size) {
  return ready.get(size.page)?.picture;
}

/**
 * @param {string} ofEdition
 * @param {boolean} atNight
 * @param {ShownBand[]} bands
 * @param {PageSize[]} ahead
 */
export function wantPages(ofEdition, atNight, bands, ahead) {
  wanted = new Map(bands.map(({ size }) => [size.page, size]));
  const aspect = bands[0] ? bands[0].page.width / bands[0].size.height : 1;
  let pixels = 0;
  for (const size of ahead.filter(({ page }) => !wanted.has(page))) {
    if (pixels < READY_PIXELS) wanted.set(size.page, size);
    pixels += size.spread * size.height * aspect;
  }
  for (const [page, { picture }] of ready) {
    if (ofEdition === edition && wanted.has(page)) continue;
    picture.close();
    ready.delete(page);
  }
  if (ofEdition !== edition) spare = [];
  edition = ofEdition;
  night = atNight;
  work();
}

/** @param {PageSize[]} sizes The nearest first. */
export function keepSpare(sizes) {
  spare = sizes;
  work();
}

/** Whether all that is wanted has come. */
export function isStocked() {
  const isReady = (/** @type {PageSize} */ size) => ready.get(size.page)?.address === addressOf(size);
  return spare.length > 0 && !fetching && !resting.size && [...wanted.values()].every(isReady);
}

/** @param {PageSize} size */
function addressOf(size) {
  return `/pages/${edition}/${size.token}${night ? "?night" : ""}`;
}

function work() {
  const needed = new Set([...wanted.values(), ...spare].map(addressOf));
  let bytes = 0;
  for (const [address, file] of files) {
    if (needed.has(address)) bytes += file.size;
    else files.delete(address);
  }
  for (const size of wanted.values()) decode(size.page, addressOf(size));
  if (fetching && !needed.has(fetching.address)) fetching.stop.abort();
  const candidates = bytes < SPARE_BYTES ? [...needed] : [...wanted.values()].map(addressOf);
  const next = candidates.find((address) => !files.has(address) && !resting.has(address));
  if (next && !fetching && isConnected()) fetchFile(next);
}

/** @param {string} address */
async function fetchFile(address) {
  const stop = new AbortController();
  fetching = { address, stop };
  try {
    const response = await fetch(address, { signal: stop.signal });
    if (!response.ok) throw new Error(response.statusText);
    files.set(address, await response.blob());
  } catch {
    if (!stop.signal.aborted) rest(address);
  }
  fetching = undefined;
  work();
}

/**
 * @param {number} page
 * @param {string} address
 */
async function decode(page, address) {
  const file = files.get(address);
  if (!file || ready.get(page)?.address === address || decoding.has(address) || resting.has(address)) return;
  decoding.add(address);
  const picture = await createImageBitmap(file).catch(() => rest(address));
  decoding.delete(address);
  if (!picture) return;
  const size = wanted.get(page);
  if (size && addressOf(size) === address) {
    ready.get(page)?.picture.close();
    ready.set(page, { address, picture });
    announce(page);
  } else {
    picture.close();
  }
}

/** @param {string} address */
function rest(address) {
  resting.add(address);
  setTimeout(() => {
    resting.delete(address);
    work();
  }, RETRY);
}

onConnection((connected) => (connected ? work() : fetching?.stop.abort()));
