// Zooming with the buttons, the wheel, a double click, a double tap, or a box.

import { find, pointIn } from "./dom.js";
import { ANIMATION } from "./viewport.js";

/**
 * @import { Point } from "./view.js"
 * @import { Viewport } from "./viewport.js"
 */

/** Continuous scrolling zooms one level for this many pixels. */
const WHEEL_PIXELS = 100;
/** A touchpad reports a pinch as scrolling with Ctrl held, but in much smaller amounts. */
const PINCH_GAIN = 3;
/** After a pause of this many milliseconds, the smallest turn of the wheel zooms one level. */
const WHEEL_PAUSE = 150;
/** The most milliseconds and CSS pixels between the two touches of a double tap. */
const DOUBLE_TAP = { time: 300, distance: 30 };
/** In CSS pixels. A smaller box is taken for a click. */
const MIN_BOX = 5;

/**
 * @param {HTMLElement} stage The parent of the map and of its buttons.
 * @param {Viewport} viewport
 */
export function enableZoom(stage, viewport) {
  const map = find(stage, ".map", HTMLElement);
  enableButton(find(stage, ".zoom-in", HTMLButtonElement), viewport, 1);
  enableButton(find(stage, ".zoom-out", HTMLButtonElement), viewport, -1);
  find(stage, ".fit", HTMLButtonElement).addEventListener("click", () => viewport.fit());
  enableWheel(map, viewport);
  enableDoubleClick(map, viewport);
  enableBox(map, viewport);
}

/**
 * @param {HTMLButtonElement} button
 * @param {Viewport} viewport
 * @param {number} levels
 */
function enableButton(button, viewport, levels) {
  // A button that is really disabled would lose the keyboard's focus.
  const update = () => {
    const { zoom } = viewport.view;
    button.ariaDisabled = String(viewport.clampZoom(zoom + levels) === zoom);
  };
  button.addEventListener("click", () => viewport.zoomBy(levels));
  viewport.onChange(update);
  update();
}

/**
 * @param {HTMLElement} map
 * @param {Viewport} viewport
 */
function enableWheel(map, viewport) {
  let scrolled = 0;
  let lastTime = -Infinity;
  /** @param {WheelEvent} event */
  const turn = (event) => {
    event.preventDefault();
    if (event.deltaY === 0) return;
    const isFirst = event.timeStamp - lastTime > WHEEL_PAUSE;
    lastTime = event.timeStamp;
    scrolled += event.deltaY * (event.ctrlKey ? PINCH_GAIN : 1);
    if (isFirst || event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL || Math.abs(scrolled) >= WHEEL_PIXELS) {
      scrolled = 0;
      viewport.zoomBy(-Math.sign(event.deltaY), pointIn(map, event));
    }
  };
  map.addEventListener("wheel", turn, { passive: false });
}

/**
 * Not every browser sends `dblclick` for a double tap, so taps are detected here.
 * @param {HTMLElement} map
 * @param {Viewport} viewport
 */
function enableDoubleClick(map, viewport) {
  /** @type {?PointerEvent} */
  let press = null;
  /** @type {?PointerEvent} */
  let lastTap = null;
  /** @type {(earlier: ?PointerEvent, later: PointerEvent) => boolean} */
  const isNear = (earlier, later) =>
    earlier !== null &&
    later.timeStamp - earlier.timeStamp < DOUBLE_TAP.time &&
    Math.hypot(later.clientX - earlier.clientX, later.clientY - earlier.clientY) < DOUBLE_TAP.distance;

  map.addEventListener("pointerdown", (event) => (press = event));
  map.addEventListener("pointerup", (event) => {
    const isTap = event.pointerType === "touch" && !!press?.isPrimary && isNear(press, event);
    const isDouble = isTap && isNear(lastTap, event);
    lastTap = isTap && !isDouble ? event : null;
    if (isDouble) viewport.zoomBy(1, pointIn(map, event));
  });
  map.addEventListener("dblclick", (event) => {
    if (press?.pointerType !== "touch") viewport.zoomBy(event.shiftKey ? -1 : 1, pointIn(map, event));
  });
}

/**
 * A drag with Shift held draws a box, and zooms to it. Escape cancels.
 * @param {HTMLElement} map
 * @param {Viewport} viewport
 */
function enableBox(map, viewport) {
  const box = find(map, ".box", HTMLElement);
  /** @type {?Point} */
  let start = null;
  /** @type {(a: Point, b: Point) => DOMRect} */
  const between = (a, b) =>
    new DOMRect(Math.min(a.x, b.x), Math.min(a.y, b.y), Math.abs(a.x - b.x), Math.abs(a.y - b.y));
  const end = () => {
    start = null;
    box.hidden = true;
  };

  map.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.shiftKey) return;
    map.setPointerCapture(event.pointerId);
    start = pointIn(map, event);
  });
  map.addEventListener("pointermove", (event) => {
    if (!start) return;
    const { x, y, width, height } = between(start, pointIn(map, event));
    Object.assign(box.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    box.hidden = false;
  });
  map.addEventListener("pointerup", (event) => {
    if (!start) return;
    const { x, y, width, height } = between(start, pointIn(map, event));
    end();
    if (Math.max(width, height) < MIN_BOX) return;
    const { view } = viewport;
    const levels = Math.floor(Math.log2(Math.min(view.size.width / width, view.size.height / height)));
    viewport.moveTo(view.toImage({ x: x + width / 2, y: y + height / 2 }), view.zoom + levels, ANIMATION);
  });
  map.addEventListener("pointercancel", end);
  map.addEventListener("keydown", (event) => event.key === "Escape" && end());
}
