// A thumbnail of the whole image, with a frame that marks the view.

import { find, pointIn } from "./dom.js";
import { fetchPixels, regionOf } from "./server.js";

/**
 * @import { Style } from "./server.js"
 * @import { Viewport } from "./viewport.js"
 */

/** In CSS pixels. */
const [MAX_WIDTH, MAX_HEIGHT, MIN_SIDE] = [420, 160, 12];

export class Overview {
  /**
   * @param {HTMLElement} element
   * @param {Viewport} viewport
   */
  constructor(element, viewport) {
    const { rows, columns } = viewport.layer;
    this.layer = viewport.layer;
    this.canvas = find(element, "canvas", HTMLCanvasElement);
    const scale = Math.min(MAX_WIDTH / columns, MAX_HEIGHT / rows);
    this.step = 2 ** Math.max(0, Math.floor(-Math.log2(scale)));
    const [width, height] = [columns, rows].map((length) => Math.max(MIN_SIDE, scale * length));
    Object.assign(element.style, { width: `${width}px`, aspectRatio: `${width} / ${height}` });

    const mark = find(element, ".mark", HTMLElement);
    const placeMark = () => {
      const [top, left, bottom, right] = viewport.shown.edges();
      const insets = [top / rows, 1 - right / columns, 1 - bottom / rows, left / columns];
      mark.style.inset = insets.map((inset) => `${100 * Math.min(Math.max(inset, 0), 1)}%`).join(" ");
    };
    viewport.onChange(placeMark);
    placeMark();

    element.onpointerdown = (event) => {
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      centreOn(event);
    };
    element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && centreOn(event);
    /** @param {PointerEvent} event */
    function centreOn(event) {
      const { x, y } = pointIn(element, event);
      const { width, height } = element.getBoundingClientRect();
      viewport.moveTo({ row: (y / height) * rows, column: (x / width) * columns });
    }
  }

  clear() {
    this.canvas.getContext("2d")?.reset();
  }

  /** @param {Style} style */
  async draw(style) {
    const region = regionOf(this.layer, [0, 0, Infinity, Infinity], this.step);
    if (!region) return;
    const image = await fetchPixels(this.layer, style, region);
    [this.canvas.width, this.canvas.height] = [image.width, image.height];
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
