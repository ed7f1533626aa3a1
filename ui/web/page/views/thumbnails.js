/** Covers and other small pictures, fetched at exactly their size on screen once they are nearly in sight. */

/** @import { Picture } from "../types" */

import { make } from "../dom.js";

const MARGIN = "100% 0px";

/** @type {WeakMap<Element, Picture>} */
const pictures = new WeakMap();

export class Thumbnails {
  /** @param {HTMLElement} scroller That they are in. */
  constructor(scroller) {
    this.scroller = scroller;
    this.sight = new IntersectionObserver((entries) => this.#load(entries), { root: scroller, rootMargin: MARGIN });
  }

  /**
   * The room for a picture, which holds a blank sheet until that comes. Call `refresh` once it is in the page.
   * @param {Picture | null} picture
   * @param {string} className
   */
  make(picture, className) {
    const room = make("span", `thumbnail ${className}`, make("span", "sheet blank"));
    if (picture) pictures.set(room, picture);
    return room;
  }

  /** After any change of the pictures, their sizes or the light. Those that failed are tried again. */
  refresh() {
    this.sight.disconnect();
    for (const room of this.scroller.querySelectorAll(".thumbnail")) this.sight.observe(room);
  }

  close() {
    this.sight.disconnect();
  }

  /** @param {IntersectionObserverEntry[]} entries */
  #load(entries) {
    for (const { target, isIntersecting, boundingClientRect } of entries) {
      if (isIntersecting && boundingClientRect.width) load(/** @type {HTMLElement} */ (target), boundingClientRect);
    }
  }
}

/**
 * @param {HTMLElement} room
 * @param {DOMRectReadOnly} size
 */
async function load(room, size) {
  const [width, height] = [size.width, size.height].map((side) => Math.floor(side * devicePixelRatio));
  const night = document.documentElement.classList.contains("night") ? "&night" : "";
  const address = `/pictures/${pictures.get(room)}?width=${width}&height=${height}${night}`;
  if (!pictures.has(room) || room.dataset.address === address) return;
  room.dataset.address = address;
  const image = make("img", "sheet");
  Object.assign(image, { alt: "", draggable: false, srcset: `${address} ${devicePixelRatio}x` });
  try {
    await image.decode();
    if (room.dataset.address === address) room.firstElementChild?.replaceWith(image);
  } catch {
    delete room.dataset.address;
  }
}
