// Draws the tiles on one canvas, at the screen's own resolution.

import { oncePerFrame } from "./dom.js";

/**
 * @import { Tile } from "./tile.js"
 * @import { Tiles } from "./tiles.js"
 * @import { View } from "./view.js"
 * @import { Viewport } from "./viewport.js"
 */

export class Renderer {
  requestDraw = oncePerFrame(() => this.#draw());
  #closing = new AbortController();
  #canvas;
  #viewport;
  #tiles;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Viewport} viewport
   * @param {Tiles} tiles
   */
  constructor(canvas, viewport, tiles) {
    this.#canvas = canvas;
    this.#viewport = viewport;
    this.#tiles = tiles;
    this.#watchPixelRatio();
  }

  close() {
    this.#closing.abort();
  }

  /** The ratio changes without a resize when the window moves to another screen. */
  #watchPixelRatio() {
    const onChange = () => {
      this.requestDraw();
      this.#watchPixelRatio();
    };
    const options = { once: true, signal: this.#closing.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", onChange, options);
  }

  #draw() {
    const canvas = this.#canvas;
    const view = this.#viewport.shown;
    const [width, height] = [view.size.width, view.size.height].map((length) => Math.ceil(length * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${width / devicePixelRatio}px`, height: `${height / devicePixelRatio}px` });
    const context = canvas.getContext("2d");
    if (!context) return;
    context.imageSmoothingEnabled = false;
    context.clearRect(0, 0, width, height);
    for (const tile of this.#tiles.drawable()) drawTile(context, tile, view);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Tile} tile
 * @param {View} view
 */
function drawTile(context, { canvas, region }, view) {
  if (!canvas) return;
  const corner = view.toScreen({ row: region.top, column: region.left });
  const scale = view.scale * region.step;
  const x = visibleSpan(corner.x, scale, region.columns, view.size.width);
  const y = visibleSpan(corner.y, scale, region.rows, view.size.height);
  if (x.count <= 0 || y.count <= 0) return;
  // A coarser tile must not show through this one's transparent pixels.
  context.clearRect(x.start, y.start, x.length, y.length);
  context.drawImage(canvas, x.first, y.first, x.count, y.count, x.start, y.start, x.length, y.length);
}

/**
 * Along one axis: the tile's pixels that are in view, and the device pixels that they cover. Both ends are rounded,
 * so that neighbouring tiles leave no seam.
 * @param {number} corner Where the tile starts, in CSS pixels.
 * @param {number} scale CSS pixels per pixel of the tile.
 * @param {number} tileLength
 * @param {number} viewLength
 */
function visibleSpan(corner, scale, tileLength, viewLength) {
  const first = Math.max(0, Math.floor(-corner / scale));
  const last = Math.min(tileLength, Math.ceil((viewLength - corner) / scale));
  const [start, end] = [first, last].map((pixel) => Math.round((corner + pixel * scale) * devicePixelRatio));
  return { first, count: last - first, start, length: end - start };
}
