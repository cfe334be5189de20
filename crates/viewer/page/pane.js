// One file: its map, its overview and its panel.

import { Controls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { find } from "./dom.js";
import { enableDrag } from "./drag.js";
import { enableKeyboard } from "./keyboard.js";
import { Overview } from "./overview.js";
import { showLegend, showValues } from "./readouts.js";
import { Renderer } from "./renderer.js";
import { showSeries } from "./series.js";
import { FIRST_PIXEL, latestOnly, regionOf, request, urlOf } from "./server.js";
import { Tiles } from "./tiles.js";
import { Viewport } from "./viewport.js";
import { enableZoom } from "./zoom.js";

/**
 * @import { Layer } from "./server.js"
 * @import { Position } from "./view.js"
 */

/** After this many idle milliseconds, the tiles at the edges are completed and the other bands are prefetched. */
const IDLE_DELAY = 150;
/** How far the prefetch reaches beyond each side of the view, as a fraction of the view's size. */
const PREFETCH_MARGIN = 0.25;

export class Pane {
  /** @type {?[number, number]} The row and the column that are read out. */
  #pixel = null;
  #probe = latestOnly(() => this.#showValues().catch((error) => this.#showError(error)));
  #idleTimer = 0;
  /** The URL of the last prefetch. */
  #prefetched = "";
  /** The number of changes to the controls so far, and the number that had been made at the last complete redraw. */
  #edits = { made: 0, drawn: -1 };
  #isClosed = false;

  /**
   * @param {Layer} layer
   * @param {HTMLElement} element A copy of the template, which has its final size on the page.
   * @param {(position: Position) => void} onCursor
   */
  constructor(layer, element, onCursor) {
    this.layer = layer;
    this.element = element;
    this.#part("h1").textContent = layer.name;
    this.#part(".about").textContent = `${layer.kind}, ${layer.rows} × ${layer.columns}`;
    if (layer.system) this.#part(".about").append(`; ${layer.system}`);

    const restyle = latestOnly(() => this.#restyle());
    this.controls = new Controls(find(element, "form", HTMLFormElement), layer, () => {
      this.#edits.made += 1;
      this.#updateBusy();
      restyle();
    });

    const [stage, map] = [this.#part(".stage"), this.#part(".map")];
    this.viewport = new Viewport(map, layer);
    this.overview = new Overview(this.#part(".overview"), this.viewport);
    this.tiles = new Tiles(this.viewport, this.controls.style(), {
      onChange: () => this.#redraw(),
      onError: (error) => this.#showError(error),
    });
    this.renderer = new Renderer(find(map, "canvas", HTMLCanvasElement), this.viewport, this.tiles);
    this.viewport.onChange(() => {
      this.tiles.update();
      this.#linkExports();
      this.#redraw();
    });

    const cursor = new Cursor(map, this.viewport, onCursor);
    enableDrag(map, this.viewport);
    enableZoom(stage, this.viewport);
    enableKeyboard(stage, this.viewport, () => cursor.useMiddle());
    map.addEventListener("focus", () => map.matches(":focus-visible") && cursor.useMiddle());
    stage.addEventListener("focusout", () => cursor.leaveMiddle());

    this.tiles.update();
    restyle();
  }

  /** @param {Position} position */
  readOut({ row, column }) {
    /** @type {[number, number]} */
    const pixel = [Math.floor(row), Math.floor(column)];
    if (String(pixel) === String(this.#pixel)) return;
    this.#pixel = pixel;
    this.#probe();
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    this.viewport.close();
    this.renderer.close();
    this.tiles.cancel();
  }

  async #restyle() {
    const [style, names, edits] = [this.controls.style(), this.controls.quantities(), this.#edits.made];
    this.#part(".error").textContent = "";
    const drawLegend = async () => {
      const legend = await (await request(urlOf(this.layer, "legend", style, FIRST_PIXEL))).json();
      showLegend(this.#part(".legend"), { ...legend, names: names.length === 2 ? legend.names : names });
      this.#part(".remarks").textContent = legend.remarks.join("\n");
    };
    const fail = (/** @type {Error} */ error) => {
      for (const part of [".legend", ".values", ".remarks"]) this.#part(part).replaceChildren();
      this.overview.clear();
      this.#showError(error);
    };
    // The first picture comes tile by tile, so that some of it appears early.
    const steps = [...(edits > 0 ? [this.tiles.restyle(style)] : []), drawLegend(), this.overview.draw(style)];
    await Promise.all(steps.map((step) => step.catch(fail)));
    this.#edits.drawn = edits;
    this.#linkExports();
    this.#probe();
    this.#updateBusy();
  }

  #redraw() {
    this.renderer.requestDraw();
    this.#updateBusy();
  }

  #updateBusy() {
    const isBusy = this.#edits.drawn !== this.#edits.made || this.viewport.isAnimating() || this.tiles.isLoading();
    this.element.ariaBusy = String(isBusy);
    clearTimeout(this.#idleTimer);
    if (!isBusy && !this.#isClosed) this.#idleTimer = setTimeout(() => this.#prefetch(), IDLE_DELAY);
  }

  #prefetch() {
    this.tiles.loadStale();
    const [bands, region] = [this.controls.bandsToPrefetch(), this.#visibleRegion(PREFETCH_MARGIN)];
    if (!bands || !region) return;
    const url = urlOf(this.layer, "warm", { bands }, region);
    if (url === this.#prefetched) return;
    this.#prefetched = url;
    request(url).catch((error) => this.#showError(error));
  }

  async #showValues() {
    if (!this.#pixel) return;
    const [row, column] = this.#pixel;
    const region = regionOf(this.layer, [row, column, row + 1, column + 1], 1);
    if (!region) return [".values", ".series"].forEach((part) => this.#part(part).replaceChildren());
    const names = { bands: this.controls.names(), quantities: this.controls.quantities(), axes: this.layer.axes };
    const response = await request(urlOf(this.layer, "probe", this.controls.style(), region));
    const probe = await response.json();
    showValues(this.#part(".values"), [row, column], names, probe);
    const about = { shown: this.controls.sliders[0]?.valueAsNumber, unit: this.layer.unit };
    showSeries(this.#part(".series"), this.layer.dates, probe.series, about);
  }

  #linkExports() {
    const region = this.#visibleRegion(0);
    const { zoom } = this.viewport.view;
    const place = [`row${region?.top}`, `col${region?.left}`, `zoom${Math.round(zoom)}`];
    const words = [this.layer.name.replace(/\.[^.]*$/, ""), ...this.controls.words(), ...place];
    for (const kind of ["png", "tif"]) {
      const link = find(this.element, `a.${kind}`, HTMLAnchorElement);
      const style = { ...this.tiles.style, zoom: kind === "png" ? 2 ** Math.max(Math.round(zoom), 0) : 1 };
      link.download = `${words.join("_").replace(/[^\p{L}\p{N}_.-]+/gu, "-")}.${kind}`;
      if (region) link.href = urlOf(this.layer, `view.${kind}`, style, region);
      else link.removeAttribute("href");
    }
  }

  /** @param {number} margin Added on each side, as a fraction of the view's size. */
  #visibleRegion(margin) {
    const { view } = this.viewport;
    return regionOf(this.layer, view.edges(margin), view.step);
  }

  /** @param {Error} error */
  #showError(error) {
    this.#part(".error").textContent = error.message;
  }

  /** @param {string} selector */
  #part(selector) {
    return find(this.element, selector, HTMLElement);
  }
}
