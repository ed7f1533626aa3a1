/** The connection to the computer, which mends itself. */

/** @import { Glide, Message, State } from "./types" */

// In milliseconds. The computer says something every second, and answers every message.
const SILENCE = 3000;
const RETRY = 700;
const UNPAIRED = 401;

/** @type {Set<(state: State, glide?: Glide) => void>} */
const stateListeners = new Set();
/** @type {Set<(connected: boolean) => void>} */
const connectionListeners = new Set();

/** @type {WebSocket | undefined} */
let socket;
/** @type {State | undefined} */
let state;
/** @type {(() => void)[]} */
let unanswered = [];
let watchdog = 0;
let deadline = 0;
let asking = new AbortController();

/** @param {(state: State, glide?: Glide) => void} listener */
export function onState(listener) {
  stateListeners.add(listener);
}

/** @param {(connected: boolean) => void} listener Once connected, it may send what could not be sent before. */
export function onConnection(listener) {
  connectionListeners.add(listener);
}

export function isConnected() {
  return state !== undefined;
}

/**
 * @param {Message} message
 * @returns {boolean} Whether it was sent, which does not mean that it will arrive.
 */
export function send(message) {
  if (isConnected()) socket?.send(JSON.stringify(message));
  return isConnected();
}

/**
 * For what cannot wait until a silence shows that the network is gone.
 * @param {Message} message
 * @param {number} patience In milliseconds.
 * @param {() => void} otherwise Is called if the computer is out of reach.
 */
export function sendOr(message, patience, otherwise) {
  if (!send(message)) otherwise();
  else if (unanswered.push(otherwise) === 1) deadline = setTimeout(drop, patience);
}

/** @type {() => Message} */
let greeting;

/** @param {() => Message} first Makes the first message of each connection. */
export function connect(first) {
  greeting = first;
  open();
}

function open() {
  const opened = new WebSocket(`ws://${location.host}/socket`);
  opened.onopen = () => opened.send(JSON.stringify(greeting()));
  opened.onmessage = (event) => receive(JSON.parse(event.data));
  opened.onclose = drop;
  socket = opened;
  watch();
}

/** @param {{state?: unknown, glide?: Glide}} news */
function receive(news) {
  watch();
  clearTimeout(deadline);
  unanswered = [];
  socket?.send('{"kind":"seen"}');
  if (!news.state) return;
  const fresh = !isConnected();
  const present = /** @type {State} */ (changed(state, news.state));
  state = present;
  for (const listener of stateListeners) listener(present, news.glide);
  if (fresh) for (const listener of connectionListeners) listener(true);
}

/**
 * @param {any} before
 * @param {any} sent
 * @returns {unknown} What did not change is the same object as before.
 */
function changed(before, sent) {
  if (!sent?._changes) return sent;
  const fields = Object.entries(sent._changes).map(([name, part]) => [name, changed(before[name], part)]);
  return { ...before, ...Object.fromEntries(fields) };
}

function watch() {
  clearTimeout(watchdog);
  watchdog = setTimeout(drop, SILENCE);
}

function drop() {
  if (!socket) return;
  clearTimeout(watchdog);
  clearTimeout(deadline);
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = state = undefined;
  for (const listener of connectionListeners) listener(false);
  for (const otherwise of unanswered.splice(0)) otherwise();
  setTimeout(open, RETRY);
  leaveIfUnpaired();
}

/** A socket does not say why it was refused. */
async function leaveIfUnpaired() {
  asking.abort();
  asking = new AbortController();
  const response = await fetch("/", { method: "HEAD", signal: asking.signal }).catch(() => null);
  if (response?.status === UNPAIRED) location.reload();
}
