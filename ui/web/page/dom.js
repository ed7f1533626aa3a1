/** Making elements. Text only ever goes in as text. */

/** @import { Button, Command } from "./types" */

import { send } from "./link.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @type {Map<string, () => void>} */
const ownCommands = new Map();

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page lacks #${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, unknown>} classes Their names, or whether each applies.
 * @param {Child[]} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  const names =
    typeof classes === "string"
      ? classes
      : Object.keys(classes)
          .filter((name) => classes[name])
          .join(" ");
  if (names) element.className = names;
  return fill(element, ...children);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
  return element;
}

/**
 * Words that may be in any script. Nothing, if there are none.
 * @param {string} className
 * @param {string} text
 */
export function words(className, text) {
  return text ? make("span", className, make("bdi", "", text)) : null;
}

/** @param {string} name One of Lucide's. */
export function icon(name) {
  const element = make("span", "icon");
  element.style.setProperty("--icon", `url("/icons/${encodeURIComponent(name)}")`);
  return element;
}

/**
 * Commands of this kind are carried out here, in place of being sent.
 * @param {string} kind
 * @param {() => void} action
 */
export function carryOut(kind, action) {
  ownCommands.set(kind, action);
}

/** @param {Command} command One that the snapshot holds. */
export function press(command) {
  const own = ownCommands.get(command.kind);
  if (own) own();
  else send({ kind: "press", id: command.id });
}

/**
 * @param {string | Record<string, unknown>} classes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function pressable(classes, action, ...children) {
  const element = make("button", classes, ...children);
  element.type = "button";
  element.addEventListener("click", (event) => {
    event.stopPropagation();
    if (event.detail) element.blur(); // or a pedal's Space would press it again
    action();
  });
  return element;
}

/**
 * The style sheets say where its label shows.
 * @param {Pick<Button, "label" | "icon"> & Partial<Button>} button
 * @param {() => void} action
 */
export function labelled({ label, icon: name, on, main, warning, useful = true }, action) {
  const element = pressable({ button: true, on, main, warning }, action, name && icon(name), words("label", label));
  element.setAttribute("aria-label", label);
  if (on) element.setAttribute("aria-pressed", "true");
  element.disabled = !useful;
  return element;
}

/** @param {Button} button */
export function buttonFor(button) {
  const element = labelled(button, () => press(button.command));
  element.dataset.command = button.command.kind;
  return element;
}

/**
 * What did not change in a snapshot is still the same object, so comparing is cheap.
 * @template {unknown[]} Inputs
 * @param {(...inputs: Inputs) => void} draw
 * @returns {(...inputs: Inputs) => void} It draws only when one of its inputs is not what it was last time.
 */
export function whenChanged(draw) {
  /** @type {Inputs | undefined} */
  let last;
  return (...inputs) => {
    if (last?.length === inputs.length && inputs.every((input, index) => input === last?.[index])) return;
    last = inputs;
    draw(...inputs);
  };
}

/** @param {HTMLElement} holder */
export function buttonsIn(holder) {
  return whenChanged((/** @type {Button[]} */ buttons) => fill(holder, ...buttons.map(buttonFor)));
}

/** @param {string} name A colour or a number of the theme. */
export function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
