/** A menu or a prompt, on a card that leaves the status in sight. */

/** @import { Menu, Panel, Prompt, Row } from "../types" */

import { buttonFor, byId, fill, icon, labelled, make, press, pressable, whenChanged, words } from "../dom.js";
import { send } from "../link.js";
import { Thumbnails } from "./thumbnails.js";

const LONGEST_ANSWER = 500; // as in messages.py

const backdrop = byId("panel");
/** @type {{title: string, head: HTMLElement, list: HTMLElement, foot: HTMLElement, thumbnails: Thumbnails} | undefined} */
let open;

export const showPanel = whenChanged((/** @type {Panel | null} */ panel, /** @type {boolean} */ _night) => {
  backdrop.hidden = !panel;
  document.body.classList.toggle("in-menu", panel !== null);
  if (panel?.kind !== "Menu" || panel.title !== open?.title) {
    open?.thumbnails.close();
    open = undefined;
    backdrop.replaceChildren();
  }
  if (panel?.kind === "Menu") showMenu(panel);
  else if (panel) showPrompt(panel);
});

function cancel() {
  send({ kind: "gesture", name: "cancel" });
}

/**
 * The same menu with new values keeps its scrolling and its focus.
 * @param {Menu} menu
 */
function showMenu({ title, rows, back, buttons, tiles }) {
  const fresh = !open;
  open ??= menuCard(title, tiles);
  const { head, list, foot, thumbnails } = open;
  const focus = [...backdrop.querySelectorAll("button")].findIndex((button) => button.matches(":focus"));
  const backButton = back && labelled({ label: "Back", icon: "arrow-left" }, () => press(back));
  fill(head, backButton, ...headOf(title));
  fill(list, ...rows.map((row) => (tiles ? tile(row, thumbnails) : line(row, thumbnails))));
  fill(foot, ...buttons.map(buttonFor));
  backdrop.querySelectorAll("button")[focus]?.focus({ preventScroll: true });
  const chosen = fresh ? list.querySelector(".chosen") : null;
  if (chosen && chosen.getBoundingClientRect().bottom > list.getBoundingClientRect().bottom) {
    chosen.scrollIntoView({ block: "center" });
  }
  thumbnails.refresh();
}

/**
 * @param {string} title
 * @param {boolean} tiles
 */
function menuCard(title, tiles) {
  const parts = { head: make("header", ""), list: make("ul", { tiles }), foot: make("footer", "") };
  present(make("section", { card: true, wide: tiles }, ...Object.values(parts)), title);
  return { title, ...parts, thumbnails: new Thumbnails(parts.list) };
}

/**
 * @param {HTMLElement} card
 * @param {string} title
 */
function present(card, title) {
  card.setAttribute("role", "dialog");
  card.setAttribute("aria-label", title);
  fill(backdrop, card);
}

/** @param {string} title */
function headOf(title) {
  return [make("h2", "", words("", title)), labelled({ label: "Close", icon: "x" }, cancel)];
}

/**
 * @param {Row} row
 * @param {Thumbnails} thumbnails
 */
function line(row, thumbnails) {
  if (row.heading) return make("li", "", make("h3", "", row.label));
  const { command } = row;
  const text = row.picture
    ? [thumbnails.make(row.picture, "excerpt")]
    : [words("", row.label), words("detail", row.detail)];
  const parts = [
    row.icon ? icon(row.icon) : row.number !== null && make("span", "place", String(row.number)),
    row.cover && thumbnails.make(row.cover, "small"),
    make("span", "text", ...text),
    words("value", row.value),
    row.on === null ? command?.kind === "Show" && !row.buttons.length && icon("chevron-right") : make("span", "switch"),
  ];
  const body = command ? pressable("row", () => press(command), ...parts) : make("div", "row", ...parts);
  if (row.picture) body.setAttribute("aria-label", row.label);
  if (row.on !== null) {
    body.setAttribute("role", "switch");
    body.setAttribute("aria-checked", String(row.on));
  }
  return make("li", { chosen: row.chosen }, body, ...row.buttons.map(buttonFor));
}

/**
 * @param {Row} row
 * @param {Thumbnails} thumbnails
 */
function tile({ command, picture, label, icon: sign, chosen }, thumbnails) {
  const caption = make("span", "caption", sign && icon(sign), words("", label));
  return make(
    "li",
    { chosen },
    pressable("tile", () => command && press(command), thumbnails.make(picture, ""), caption),
  );
}

/** @param {Prompt} prompt */
function showPrompt({ title, text, hint, digits, secret }) {
  const field = make("input", "");
  Object.assign(field, {
    type: secret ? "password" : "text",
    inputMode: digits ? "numeric" : "text",
    value: text,
    placeholder: hint,
    maxLength: LONGEST_ANSWER,
    autocomplete: "off",
    dir: "auto",
    enterKeyHint: "done",
  });
  field.setAttribute("aria-label", title);
  const form = make("form", "", field, make("button", "button main", "OK"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send({ kind: "answer", text: field.value });
  });
  present(make("section", "card prompt", make("header", "", ...headOf(title)), form), title);
  field.focus();
  field.select();
}

backdrop.addEventListener("click", (event) => {
  if (event.target === backdrop) cancel();
});
new ResizeObserver(() => open?.thumbnails.refresh()).observe(backdrop);
