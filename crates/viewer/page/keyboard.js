// Panning and zooming with the keyboard.

import { ANIMATION } from "./viewport.js";

/** @import { Viewport } from "./viewport.js" */

/** In CSS pixels, for one press of an arrow key: alone, and with Shift. */
const [PAN, LONG_PAN] = [80, 240];
/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const LEVELS = { "+": 1, "=": 1, "-": -1, _: -1 };

/**
 * @param {HTMLElement} stage The keys work while the map or one of its buttons has the focus.
 * @param {Viewport} viewport
 * @param {() => void} onKey Called after each key that is handled.
 */
export function enableKeyboard(stage, viewport, onKey) {
  stage.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in DIRECTIONS) {
      // Otherwise a held key would take the view far ahead of what is shown.
      if (event.repeat) viewport.stop();
      const [x, y] = DIRECTIONS[event.key].map((sign) => sign * (event.shiftKey ? LONG_PAN : PAN));
      viewport.drag({ x, y }, { x: 0, y: 0 }, viewport.view.zoom, ANIMATION);
    } else if (event.key in LEVELS) {
      if (!event.repeat || !viewport.isAnimating()) viewport.zoomBy(LEVELS[event.key]);
    } else if (event.key === "Home") {
      viewport.fit();
    } else {
      return;
    }
    event.preventDefault();
    onKey();
  });
}
