/** The library: its tabs, its search, and the covers. */

/** @import { Cover, Empty, LibrarySnapshot } from "../types" */

import { buttonFor, buttonsIn, byId, fill, icon, make, press, pressable, whenChanged, words } from "../dom.js";
import { send } from "../link.js";
import { Thumbnails } from "./thumbnails.js";

const BATCH = 60; // covers that are made at a time, as the end of those so far comes into sight

const library = byId("library");
const scroller = byId("shelf");
const list = byId("covers");
const search = byId("search", HTMLInputElement);
const thumbnails = new Thumbnails(scroller);
const showTabs = buttonsIn(byId("tabs"));
const showButtons = buttonsIn(byId("shelf-buttons"));
const showTags = buttonsIn(byId("tags"));
const showArranging = buttonsIn(byId("arranging"));

/** @type {Cover[]} */
let covers = [];
/** @type {Map<string, HTMLElement>} By what they show, so that one that has not changed keeps its picture. */
let cards = new Map();
let count = BATCH;
/** @type {string[]} What was typed, and has not come back yet. */
let typed = [];

/**
 * @param {LibrarySnapshot} scene
 * @param {boolean} night
 */
export function showLibrary({ shelf, chosen }, night) {
  library.hidden = false;
  showTabs(shelf.tabs);
  showButtons(shelf.buttons);
  showTags(shelf.tags);
  showArranging(shelf.arranging);
  showWords(shelf.heading, shelf.search_hint);
  showQuery(shelf.query);
  showListing(shelf.listing);
  showCovers(shelf.covers, night);
  showEmpty(shelf.empty);
  showChosen(chosen, shelf.covers);
}

export function hideLibrary() {
  if (library.hidden) return;
  search.blur(); // or it would take what the pedals send
  library.hidden = true;
}

const showWords = whenChanged((/** @type {string} */ heading, /** @type {string} */ hint) => {
  byId("heading").textContent = heading;
  byId("narrowing").hidden = !heading;
  byId("searching").hidden = !hint;
  search.placeholder = hint;
  search.setAttribute("aria-label", hint);
});

const showQuery = whenChanged((/** @type {string} */ query) => {
  const echo = typed.indexOf(query);
  typed = echo < 0 ? [] : typed.slice(echo + 1);
  if (echo < 0) search.value = query;
});

const showListing = whenChanged((/** @type {string} */ _listing) => {
  count = BATCH;
  scroller.scrollTop = 0;
});

const showCovers = whenChanged((/** @type {Cover[]} */ all, /** @type {boolean} */ _night) => {
  covers = all;
  makeCards();
});

const showEmpty = whenChanged((/** @type {Empty | null} */ empty) => {
  const parts = empty && [
    make("span", "emblem", icon(empty.icon)),
    make("h2", "", empty.title),
    make("p", "", empty.text),
    make("div", "", ...empty.buttons.map(buttonFor)),
  ];
  fill(byId("empty"), ...(parts ?? []));
});

/** The cover that the piano's pedals have reached. */
const showChosen = whenChanged((/** @type {number | null} */ chosen, /** @type {Cover[]} */ _covers) => {
  list.querySelector(".reached")?.classList.remove("reached");
  if (chosen === null) return;
  count = Math.max(count, chosen + 1);
  makeCards();
  list.children[chosen]?.classList.add("reached");
  list.children[chosen]?.scrollIntoView({ block: "nearest" });
});

function makeCards() {
  const before = cards;
  cards = new Map();
  for (const cover of covers.slice(0, count)) {
    const content = JSON.stringify(cover);
    const key = cards.has(content) ? `${content} ${cards.size}` : content;
    cards.set(key, before.get(key) ?? card(cover));
  }
  const wanted = new Set(cards.values());
  for (const element of before.values()) if (!wanted.has(element)) element.remove();
  [...wanted].forEach((element, index) => {
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  });
  thumbnails.refresh();
}

/** @param {Cover} cover */
function card({ title, detail, picture, command, more, badge, warning, stacked, number }) {
  const face = thumbnails.make(picture, stacked ? "stacked" : "");
  if (badge) face.append(make("span", { badge: true, warning }, badge));
  if (number !== null) face.append(make("span", { number: true, on: number }, number ? String(number) : icon("plus")));
  const cover = pressable("cover", () => press(command), face, words("name", title), words("detail", detail));
  return make("li", "", cover, more && buttonFor(more));
}

const end = new IntersectionObserver(
  (entries) => {
    if (!entries.some((entry) => entry.isIntersecting) || count >= covers.length) return;
    count += BATCH;
    makeCards();
  },
  { root: scroller, rootMargin: "100% 0px" },
);
end.observe(byId("more-covers"));
new ResizeObserver(() => thumbnails.refresh()).observe(list);

byId("searching").prepend(icon("search"));
library.querySelector("h1")?.prepend(icon("leaf"));
byId("searching").addEventListener("submit", (event) => {
  event.preventDefault();
  search.blur(); // the keyboard makes way for what was found
});
search.addEventListener("input", () => {
  if (send({ kind: "search", text: search.value })) typed.push(search.value);
});
