/** One page's marks, as the computer has drawn them. */

/** @import { Figure, Figures } from "../types" */

const HEAVY = 40_000; // letters of outline, or some 40 strokes. More are painted beforehand, so that no turn waits

export class Drawing {
  /** @type {Map<Figure, Path2D>} */
  #paths = new Map();
  /** @type {Promise<void> | undefined} */
  #preparing;
  /** @type {ImageBitmap | undefined} Of all but the highlighter's. */
  #picture;

  /**
   * @param {string} token
   * @param {Figures} figures
   */
  constructor(token, figures) {
    this.token = token;
    this.figures = figures;
  }

  /**
   * @param {CanvasRenderingContext2D} context With the page's picture at its origin.
   * @param {boolean} highlights
   */
  paint(context, highlights) {
    if (this.#picture && !highlights) {
      context.drawImage(this.#picture, 0, 0);
      return;
    }
    Object.assign(context, { lineCap: "round", lineJoin: "round" });
    for (const figure of highlights ? this.figures.highlights : this.figures.others) {
      const path = this.#paths.get(figure) ?? new Path2D(figure.outline);
      this.#paths.set(figure, path);
      Object.assign(context, { fillStyle: figure.colour, strokeStyle: figure.colour, lineWidth: figure.width });
      if (figure.width) context.stroke(path);
      else context.fill(path);
    }
  }

  /** For a page that is on screen, or may be next. */
  async prepare() {
    const { width, height, others } = this.figures;
    if (this.#preparing || others.reduce((sum, { outline }) => sum + outline.length, 0) < HEAVY) return;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const context = canvas.getContext("2d");
    if (!context) return;
    this.paint(context, false);
    const preparing = createImageBitmap(canvas).then((picture) => {
      canvas.width = 0; // or an iPad keeps its memory
      if (this.#preparing === preparing) this.#picture = picture;
      else picture.close();
    });
    this.#preparing = preparing;
    await preparing;
  }

  release() {
    this.#picture?.close();
    this.#picture = this.#preparing = undefined;
    this.#paths.clear();
  }
}
