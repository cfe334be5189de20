// One tile, which keeps its old pixels until new ones arrive.

import { fetchPixels } from "./server.js";

/** @import { Layer, Region, Style } from "./server.js" */

export class Tile {
  /** @type {?HTMLCanvasElement} Null until the first pixels arrive. */
  canvas = null;
  /** @type {?Style} The last style in which the whole tile was drawn. */
  style = null;
  hasFailed = false;
  /** @type {?AbortController} */
  #request = null;

  /** @param {Region} region */
  constructor(region) {
    this.region = region;
  }

  isLoading() {
    return this.#request !== null;
  }

  cancel() {
    this.#request?.abort();
    this.#request = null;
  }

  /**
   * If the request fails, the tile is left blank and the error is thrown.
   * @param {Layer} layer
   * @param {Style} style
   */
  async load(layer, style) {
    this.#request = new AbortController();
    const { signal } = this.#request;
    try {
      const image = await fetchPixels(layer, style, this.region, signal);
      if (!signal.aborted) this.paste(image, this.region, style);
    } catch (error) {
      if (signal.aborted) return;
      this.clear();
      this.style = style;
      this.hasFailed = true;
      throw error;
    } finally {
      if (!signal.aborted) this.#request = null;
    }
  }

  /**
   * Copies the part of `image` that lies on this tile.
   * @param {ImageData} image
   * @param {Region} region Where `image` lies.
   * @param {Style} style
   */
  paste(image, region, style) {
    const { top, left, rows, columns, step } = this.region;
    if (region.step !== step) return;
    const [x, y] = [(region.left - left) / step, (region.top - top) / step];
    if (x >= columns || y >= rows || x + region.columns <= 0 || y + region.rows <= 0) return;
    this.#context()?.putImageData(image, x, y);
    if (x <= 0 && y <= 0 && x + region.columns >= columns && y + region.rows >= rows) {
      this.style = style;
      this.hasFailed = false;
    }
  }

  clear() {
    this.#context()?.clearRect(0, 0, this.region.columns, this.region.rows);
  }

  #context() {
    const { rows, columns } = this.region;
    this.canvas ??= Object.assign(document.createElement("canvas"), { width: columns, height: rows });
    return this.canvas.getContext("2d");
  }
}
