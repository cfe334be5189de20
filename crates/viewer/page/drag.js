// Panning with a mouse, a pen or a finger, and pinching with two fingers.

import { pointIn } from "./dom.js";

/**
 * @import { Point } from "./view.js"
 * @import { Viewport } from "./viewport.js"
 */

/** A press that moves less than this many CSS pixels is a click. */
const CLICK_TOLERANCE = 3;
/** The speed at release is measured over this many milliseconds. */
const SPEED_WINDOW = 60;
/** In CSS pixels per millisecond. */
const MAX_SPEED = 4;
/** After a drag is released in motion, the image glides on for this many milliseconds. */
const GLIDE = 450;

/**
 * @param {HTMLElement} map
 * @param {Viewport} viewport
 */
export function enableDrag(map, viewport) {
  /** @type {Map<number, Point>} The pointers that are down, by their id. */
  const pointers = new Map();
  /** @type {(Point & {time: number})[]} The recent positions of a single pointer. */
  let trail = [];
  let hasMoved = false;

  map.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || event.shiftKey || pointers.size === 2) return;
    map.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointIn(map, event));
    trail = [];
    hasMoved = false;
    viewport.stop();
  });

  map.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    const point = pointIn(map, event);
    if (!last || (!hasMoved && distance(last, point) < CLICK_TOLERANCE)) return;
    hasMoved = true;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    pointers.set(event.pointerId, point);
    if (other) {
      const levels = Math.log2(distance(point, other) / distance(last, other));
      const zoom = viewport.view.zoom + (Number.isFinite(levels) ? levels : 0);
      viewport.drag(midpoint(last, other), midpoint(point, other), zoom);
    } else {
      trail = [...recent(event), { ...point, time: event.timeStamp }];
      viewport.drag(last, point);
    }
  });

  /** @param {PointerEvent} event */
  function release(event) {
    const [first, second] = pointers.values();
    if (!pointers.delete(event.pointerId)) return;
    if (second) {
      // A pinch ends at the nearest whole level, and the finger that is left must not interrupt that by trembling.
      viewport.zoomBy(0, midpoint(first, second));
      hasMoved = false;
    } else if (event.type === "pointerup") {
      glide(viewport, recent(event));
    }
  }
  map.addEventListener("pointerup", release);
  map.addEventListener("pointercancel", release);

  /** @param {Event} event */
  function recent(event) {
    return trail.filter(({ time }) => event.timeStamp - time < SPEED_WINDOW);
  }
}

/**
 * @param {Viewport} viewport
 * @param {(Point & {time: number})[]} trail
 */
function glide(viewport, trail) {
  const [first, last] = [trail[0], trail.at(-1)];
  if (!last || last.time === first.time) return;
  const elapsed = Math.max(last.time - first.time, distance(first, last) / MAX_SPEED);
  // The animation's cubic easing starts at three times its mean speed.
  const factor = GLIDE / 3 / elapsed;
  const end = { x: last.x + (last.x - first.x) * factor, y: last.y + (last.y - first.y) * factor };
  viewport.drag(last, end, viewport.view.zoom, GLIDE);
}

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(a: Point, b: Point) => Point} */
const midpoint = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
