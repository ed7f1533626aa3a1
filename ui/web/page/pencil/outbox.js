/** What has been written is kept on this device until the computer has stored it. It may be sent twice, and counts once. */

/** @import { Written } from "../types" */

import { onConnection, onState, send } from "../link.js";

const PREFIX = "written ";
const ON_THEIR_WAY = 20; // at most, so that a backlog does not hold up the rest of the talk

/** @type {Written[]} The earliest first. */
const waiting = recall();
/** @type {(written: Written[]) => void} */
let announce = () => {};
let sent = 0; // of those that are waiting, on this connection
let stored = "";

/** @returns {readonly Written[]} */
export function unstored() {
  return waiting;
}

/** @param {(written: Written[]) => void} listener */
export function onStored(listener) {
  announce = listener;
}

/** @param {Omit<Written, "id">} gesture */
export function post(gesture) {
  const random = [...crypto.getRandomValues(new Uint32Array(3))].map((number) => number.toString(36));
  const written = { ...gesture, id: [Date.now().toString(36), ...random].join("-") };
  waiting.push(written);
  withStorage((storage) => storage.setItem(PREFIX + written.id, JSON.stringify(written)));
  work();
}

function work() {
  const done = waiting.splice(0, waiting.slice(0, sent).findIndex(({ id }) => id === stored) + 1);
  sent -= done.length;
  for (const { id } of done) withStorage((storage) => storage.removeItem(PREFIX + id));
  if (done.length) announce(done);
  for (const { id, paper, nib, points, joins } of waiting.slice(sent, ON_THEIR_WAY)) {
    const { tool, colour, grade, finger } = nib;
    const gesture = `[${paper.whole},${JSON.stringify([tool, colour, grade, finger])},${JSON.stringify(points)}]`;
    if (send({ kind: "write", id, gesture, joins })) sent += 1;
  }
}

/** What an earlier visit left unsent. */
function recall() {
  const found = withStorage((storage) => {
    const names = Object.keys(storage).filter((name) => name.startsWith(PREFIX));
    return names.sort().map((name) => /** @type {Written} */ (JSON.parse(storage[name])));
  });
  return found ?? [];
}

/**
 * It may be full, or switched off. What is written then waits only for as long as the page is open.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

onState(({ snapshot }) => {
  stored = snapshot.written;
  if (waiting.length) work();
});

onConnection((connected) => {
  if (connected) work();
  else sent = 0;
});
