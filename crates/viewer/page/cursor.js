// The point of a map whose values are read out.

import { find, oncePerFrame, pointIn } from "./dom.js";

/**
 * @import { Point, Position } from "./view.js"
 * @import { Viewport } from "./viewport.js"
 */

export class Cursor {
  /** @type {?Point} Null while the pointer is not over the map. */
  #pointer = null;
  /** It marks the middle of the map, and is shown while that is what is read out. */
  #crosshair;
  #viewport;
  #onPosition;
  /** A drag moves both the pointer and the view, and the position is right only after both. */
  #requestReport = oncePerFrame(() => this.#report());

  /**
   * @param {HTMLElement} map
   * @param {Viewport} viewport
   * @param {(position: Position) => void} onPosition Called when the cursor moves, or the image moves under it.
   */
  constructor(map, viewport, onPosition) {
    this.#crosshair = find(map, ".crosshair", HTMLElement);
    this.#viewport = viewport;
    this.#onPosition = onPosition;
    /** @param {PointerEvent} event */
    const track = (event) => {
      this.#pointer = pointIn(map, event);
      this.#crosshair.hidden = true;
      this.#requestReport();
    };
    map.addEventListener("pointerdown", track);
    map.addEventListener("pointermove", track);
    map.addEventListener("pointerleave", () => {
      // A tap can end within one frame.
      this.#report();
      this.#pointer = null;
    });
    viewport.onChange(this.#requestReport);
  }

  /** Reads out the middle of the map, unless the pointer is over it. */
  useMiddle() {
    this.#crosshair.hidden = this.#pointer !== null;
    this.#requestReport();
  }

  leaveMiddle() {
    this.#crosshair.hidden = true;
  }

  #report() {
    const { view } = this.#viewport;
    if (this.#pointer) {
      this.#onPosition(view.toImage(this.#pointer));
    } else if (!this.#crosshair.hidden) {
      this.#onPosition(view.toImage(view.middle));
    }
  }
}
