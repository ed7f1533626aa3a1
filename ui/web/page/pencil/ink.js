/** Painting the marks that the computer has, and those that are still on their way to it. */

/** @import { Ink, InkLayer, Music, View, Written } from "../types" */

import { whenChanged } from "../dom.js";
import { isConnected, onConnection } from "../link.js";
import { addLayer, currentView, repaint } from "../music.js";
import { Drawing } from "./drawing.js";
import { onStored, unstored } from "./outbox.js";

const RETRY = 1000; // milliseconds, as are the next two
const PATIENCE = 20_000;
const AFTER_TURN = 400;
const MIDDLE = 0.34; // as in shapes.py
const PREPARED_AHEAD = 2; // pages

/** @type {Map<string, Drawing>} The latest that has come, by its page's size. */
const arrived = new Map();
/** @type {Map<string, string>} Tokens by their pages' sizes, the most urgent first. */
let wanted = new Map();
/** @type {Set<string>} The sizes of the pages on screen, and of those likeliest to come next. */
let near = new Set();
/** @type {InkLayer[]} */
let spare = [];
/** @type {Written[]} Stored, and perhaps not yet in what has come. */
let drying = [];
let edition = "";
let fetching = false;

/** @param {InkLayer[]} layers Those of the views that may be turned to while the network is down. */
export function keepSpareInk(layers) {
  spare = layers;
  const view = currentView();
  if (view) want(view.music);
}

/** Whether all that was written is stored, and all that is wanted has come. */
export function isDry() {
  return !unstored().length && !missing();
}

/**
 * As the computer will draw it, or nearly.
 * @param {CanvasRenderingContext2D} context With the page's picture at its origin.
 * @param {Omit<Written, "id">} written
 */
export function paintWritten(context, { nib, points, colour, size }) {
  const [x = 0, y = 0] = points.at(-1) ?? [];
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: size });
  Object.assign(context, { lineCap: "round", lineJoin: "round", textAlign: "center", font: `bold ${size}px FiraGO` });
  if (nib.tool === "fingering") context.fillText(String(nib.finger), x, y + MIDDLE * size);
  if (nib.tool !== "pen" && nib.tool !== "highlighter") return;
  context.beginPath();
  points.forEach(([across, down], index) => {
    const [nextAcross, nextDown] = points[index + 1] ?? [across + 0.1, down];
    context.quadraticCurveTo(across, down, (across + nextAcross) / 2, (down + nextDown) / 2);
  });
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {InkLayer} layer
 */
export function enter(context, { left, top, paper: { shown } }) {
  context.translate(left, top);
  context.beginPath();
  context.rect(shown.left, shown.top, shown.width, shown.height);
  context.clip();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {View} view
 */
function paint(context, view) {
  wantIfChanged(view.edition, view.music.layers, view.music.ink_ahead);
  const shown = view.music.layers.map(({ paper }) => paper.size.token);
  if (shown.every((size) => arrived.get(size)?.token === wanted.get(size))) drying = [];
  for (const layer of view.music.layers) {
    const { key, size } = layer.paper;
    const wet = [...drying, ...unstored()].filter(({ paper }) => paper.key === key && paper.size.token === size.token);
    context.save();
    enter(context, layer);
    for (const highlights of [true, false]) {
      const blending = view.snapshot.night ? "lighten" : "darken"; // neither hides print, however often it is laid on
      context.globalCompositeOperation = highlights ? blending : "source-over";
      arrived.get(size.token)?.paint(context, highlights);
      for (const written of wet) {
        if ((written.nib.tool === "highlighter") === highlights) paintWritten(context, written);
      }
    }
    context.restore();
  }
}

const wantIfChanged = whenChanged((/** @type {string} */ ofEdition, /** @type {unknown[]} */ ..._inks) => {
  if (ofEdition !== edition) {
    if (edition) spare = [];
    for (const drawing of arrived.values()) drawing.release();
    arrived.clear();
  }
  edition = ofEdition;
  const view = currentView();
  if (view) want(view.music);
});

/**
 * While the network is down, each page keeps what it last had.
 * @param {Music} music
 */
function want({ layers, ink_ahead }) {
  if (!isConnected()) return;
  const shown = new Set(layers.map(({ paper }) => paper.size.token));
  const elsewhere = spare.filter(({ paper }) => !shown.has(paper.size.token));
  /** @type {Ink[]} */
  const inks = [...layers.flatMap(({ ink }) => ink ?? []), ...ink_ahead, ...elsewhere.flatMap(({ ink }) => ink ?? [])];
  wanted = new Map();
  for (const { size, token } of inks) if (!wanted.has(size)) wanted.set(size, token);
  near = new Set([...shown, ...ink_ahead.slice(0, PREPARED_AHEAD).map(({ size }) => size)]);
  for (const [size, drawing] of arrived) {
    if (!near.has(size) || !wanted.has(size)) drawing.release();
    if (!wanted.has(size)) arrived.delete(size);
  }
  setTimeout(prepareNear, AFTER_TURN);
  fetchNext();
}

function prepareNear() {
  for (const size of near) arrived.get(size)?.prepare();
}

function missing() {
  return [...wanted].find(([size, token]) => arrived.get(size)?.token !== token);
}

async function fetchNext() {
  const next = missing();
  if (!next || fetching || !isConnected()) return;
  const [size, token] = next;
  const asked = edition;
  fetching = true;
  try {
    const figures = await (await fetch(`/ink/${token}`, { signal: AbortSignal.timeout(PATIENCE) })).json();
    const drawing = new Drawing(token, figures);
    if (near.has(size)) await drawing.prepare();
    const stillWanted = asked === edition && wanted.has(size);
    (stillWanted ? arrived.get(size) : drawing)?.release();
    if (stillWanted) arrived.set(size, drawing);
    if (currentView()?.music.layers.some(({ paper }) => paper.size.token === size)) repaint();
  } catch {
    if (wanted.get(size) === token) await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
  fetching = false;
  fetchNext();
}

addLayer({
  inputs: ({ scene }) => ("music" in scene ? [scene.music.layers, scene.music.ink_ahead] : []),
  paint,
});

onStored((written) => {
  drying.push(...written);
  queueMicrotask(repaint); // once the snapshot that said so is the view's
});

onConnection(fetchNext);
