// Which tiles are requested, cancelled and cached as the view and the style change.

import { fetchPixels, regionOf } from "./server.js";
import { Tile } from "./tile.js";

/**
 * @import { Style } from "./server.js"
 * @import { View } from "./view.js"
 * @import { Viewport } from "./viewport.js"
 */

const TILE_SIZE = 256;
/** Of tiles that are out of view. Each takes up to 256 KiB. */
const MAX_CACHED = 128;

export class Tiles {
  /** @type {Map<string, Tile>} The least recently used comes first. */
  #cache = new Map();
  /** @type {Set<Tile>} The tiles that cover the view. */
  #needed = new Set();
  /** @type {?View} The view that `restyle` last requested as a whole, which needs no requests for single tiles. */
  #restyledView = null;
  #viewport;
  #listeners;

  /**
   * @param {Viewport} viewport
   * @param {Style} style
   * @param {{onChange: () => void, onError: (error: Error) => void}} listeners
   */
  constructor(viewport, style, listeners) {
    this.layer = viewport.layer;
    this.style = style;
    this.#viewport = viewport;
    this.#listeners = listeners;
  }

  /** Whether a part of the view is waiting for its tile. */
  isLoading() {
    return this.#viewport.view !== this.#restyledView && [...this.#needed].some((tile) => tile.isLoading());
  }

  /** In the order of drawing. Cached tiles of other levels fill in, beneath those that are needed. */
  drawable() {
    const needed = [...this.#needed];
    if (!this.#viewport.isAnimating() && needed.every((tile) => tile.canvas)) return needed;
    /** @param {Tile} tile */
    const levelsAway = (tile) => Math.abs(Math.log2(tile.region.step / this.#viewport.view.step));
    return [...this.#cache.values()].sort((a, b) => levelsAway(b) - levelsAway(a));
  }

  /** Requests the tiles that have entered the view, and cancels those that have left it. */
  update() {
    const { view, shown } = this.#viewport;
    // An animated pan also needs the tiles that it passes over.
    const isPanning = shown !== view && shown.zoom === view.zoom;
    this.#needed = new Set([...this.#covering(view), ...(isPanning ? this.#covering(shown) : [])]);
    for (const [key, tile] of this.#cache) {
      if (this.#needed.has(tile)) continue;
      tile.cancel();
      const isOverLimit = this.#cache.size > this.#needed.size + MAX_CACHED;
      if (!tile.canvas || tile.hasFailed || isOverLimit) this.#cache.delete(key);
    }
    if (view !== this.#restyledView) this.loadStale();
  }

  /** Requests each needed tile that is not wholly in the current style, as those at the edges are after `restyle`. */
  loadStale() {
    const { onChange, onError } = this.#listeners;
    for (const tile of this.#needed) {
      if (tile.style !== this.style && !tile.isLoading())
        tile.load(this.layer, this.style).catch(onError).then(onChange);
    }
  }

  /**
   * Redraws the view with one request, which costs the browser far less than one for each tile, and changes every
   * tile in the same frame. A call must not start before the previous one has ended.
   * @param {Style} style
   */
  async restyle(style) {
    const { view } = this.#viewport;
    this.style = style;
    this.#restyledView = view;
    this.cancel();
    const stale = () => [...this.#needed].filter((tile) => tile.style !== style);
    const region = regionOf(this.layer, view.edges(), view.step);
    try {
      if (!region) return;
      const image = await fetchPixels(this.layer, style, region);
      for (const tile of stale()) tile.paste(image, region, style);
    } catch (error) {
      for (const tile of stale()) tile.clear();
      throw error;
    } finally {
      for (const [key, tile] of this.#cache) {
        if (tile.style !== style && !this.#needed.has(tile)) this.#cache.delete(key);
      }
      this.#listeners.onChange();
    }
  }

  cancel() {
    for (const tile of this.#cache.values()) tile.cancel();
  }

  /**
   * The tiles under a view, from its centre outwards.
   * @param {View} view
   */
  #covering(view) {
    const span = TILE_SIZE * view.step;
    const [top, left, bottom, right] = view.edges();
    /** @type {(edge: number) => number} */
    const first = (edge) => Math.floor(Math.max(edge, 0) / span) * span;
    const tiles = [];
    for (let row = first(top); row < Math.min(bottom, this.layer.rows); row += span) {
      for (let column = first(left); column < Math.min(right, this.layer.columns); column += span) {
        const region = regionOf(this.layer, [row, column, row + span, column + span], view.step);
        if (!region) continue;
        const key = String([view.step, row, column]);
        const tile = this.#cache.get(key) ?? new Tile(region);
        // Inserting it again makes it the most recently used.
        this.#cache.delete(key);
        this.#cache.set(key, tile);
        tiles.push(tile);
      }
    }
    /** @param {Tile} tile */
    const distance = ({ region }) =>
      Math.hypot(region.top + span / 2 - view.centre.row, region.left + span / 2 - view.centre.column);
    return tiles.sort((a, b) => distance(a) - distance(b));
  }
}
