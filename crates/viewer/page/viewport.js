// The current view of one image: its limits, its animation, and the listeners to its changes.

import { View } from "./view.js";

/**
 * @import { Layer } from "./server.js"
 * @import { Point, Position, Size } from "./view.js"
 */

/** At most 32 CSS pixels per image pixel. */
const MAX_ZOOM = 5;
/** The duration of an animated pan or zoom, in milliseconds. */
export const ANIMATION = 200;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Viewport {
  /** @type {(() => void)[]} */
  #changeListeners = [];
  /** @type {((duration: number) => void)[]} */
  #moveListeners = [];
  #frame = 0;
  /** Until the view is moved, a resize fits the image again. */
  #isFitted = true;
  #resizes;

  /**
   * @param {HTMLElement} element
   * @param {Layer} layer
   */
  constructor(element, layer) {
    this.layer = layer;
    /** The view at the end of any animation. Requests and exports use this one. */
    this.view = this.#fitted(sizeOf(element));
    /** The view that is on the screen now. */
    this.shown = this.view;
    this.#resizes = new ResizeObserver(() => this.#resize(sizeOf(element)));
    this.#resizes.observe(element);
  }

  /** @param {() => void} listener Called after each move and resize, and for each frame of an animation. */
  onChange(listener) {
    this.#changeListeners.push(listener);
  }

  /** @param {(duration: number) => void} listener Called once for each pan or zoom, as it starts. */
  onMove(listener) {
    this.#moveListeners.push(listener);
  }

  isAnimating() {
    return this.shown !== this.view;
  }

  /**
   * The nearest zoom that is allowed. The lowest is one level below the one that fits the image.
   * @param {number} zoom
   */
  clampZoom(zoom, size = this.view.size) {
    return Math.min(Math.max(zoom, this.#fitted(size).zoom - 1), MAX_ZOOM);
  }

  /**
   * @param {Position} centre
   * @param {number} zoom
   * @param {number} duration In milliseconds.
   */
  moveTo(centre, zoom = this.view.zoom, duration = 0) {
    this.#isFitted = false;
    this.#show(new View(centre, this.clampZoom(zoom), this.view.size), duration);
    for (const listener of this.#moveListeners) listener(duration);
  }

  /**
   * Moves the part of the image that is at `from` to `to`.
   * @param {Point} from
   * @param {Point} to
   */
  drag(from, to, zoom = this.view.zoom, duration = 0) {
    const allowed = this.clampZoom(zoom);
    this.moveTo(this.view.centreAfter(from, to, allowed), allowed, duration);
  }

  /**
   * Zooms to a whole level.
   * @param {number} levels
   * @param {Point} anchor The point that stays still.
   */
  zoomBy(levels, anchor = this.view.middle) {
    this.drag(anchor, anchor, Math.round(this.view.zoom + levels), ANIMATION);
  }

  /** Shows the whole image. */
  fit() {
    const { centre, zoom } = this.#fitted(this.view.size);
    this.moveTo(centre, zoom, ANIMATION);
  }

  /** Ends an animated pan where it is now. A zoom goes on, since it must end at a whole level. */
  stop() {
    if (this.isAnimating() && this.shown.zoom === this.view.zoom) this.moveTo(this.shown.centre);
  }

  close() {
    cancelAnimationFrame(this.#frame);
    this.#resizes.disconnect();
  }

  /** @param {Size} size */
  #fitted(size) {
    const { rows, columns } = this.layer;
    const scale = Math.min(size.width / columns, size.height / rows);
    return new View({ row: rows / 2, column: columns / 2 }, Math.min(Math.floor(Math.log2(scale)), MAX_ZOOM), size);
  }

  /** @param {Size} size */
  #resize(size) {
    const { centre, zoom, size: old } = this.view;
    if (size.width === old.width && size.height === old.height) return;
    this.#show(this.#isFitted ? this.#fitted(size) : new View(centre, this.clampZoom(zoom, size), size), 0);
  }

  /**
   * @param {View} view
   * @param {number} duration
   */
  #show(view, duration) {
    cancelAnimationFrame(this.#frame);
    this.view = view;
    const start = this.shown;
    const startTime = performance.now();
    const advance = () => {
      const remaining = duration && !reducedMotion.matches ? 1 - (performance.now() - startTime) / duration : 0;
      this.shown = remaining > 0 ? start.towards(view, 1 - remaining ** 3) : view;
      if (remaining > 0) this.#frame = requestAnimationFrame(advance);
      for (const listener of this.#changeListeners) listener();
    };
    advance();
  }
}

/**
 * Never empty, so that the zoom that fits the image is finite.
 * @param {HTMLElement} element
 */
function sizeOf(element) {
  return { width: Math.max(element.clientWidth, 1), height: Math.max(element.clientHeight, 1) };
}
