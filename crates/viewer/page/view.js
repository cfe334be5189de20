// The mapping between the image's pixels and the screen's.

/**
 * @typedef {{x: number, y: number}} Point In CSS pixels, from the top left corner of the map.
 * @typedef {{row: number, column: number}} Position In the image's pixels, from its top left corner.
 * @typedef {{width: number, height: number}} Size In CSS pixels.
 */

/** An immutable value: each pan, zoom or resize makes a new one. */
export class View {
  /**
   * @param {Position} centre
   * @param {number} zoom
   * @param {Size} size
   */
  constructor(centre, zoom, size) {
    this.centre = centre;
    /** A whole number, except during a pinch or an animation. At 0, an image pixel is one CSS pixel. */
    this.zoom = zoom;
    this.size = size;
    /** CSS pixels per image pixel. */
    this.scale = 2 ** zoom;
    /** Tiles for this view hold one image pixel in this many, along each axis. */
    this.step = 2 ** Math.max(0, -Math.round(zoom));
    this.middle = { x: size.width / 2, y: size.height / 2 };
    /** Rounded, so that the edges of image pixels fall on those of CSS pixels. */
    this.offset = {
      x: Math.round(centre.column * this.scale - this.middle.x),
      y: Math.round(centre.row * this.scale - this.middle.y),
    };
  }

  /**
   * @param {Point} point
   * @returns {Position}
   */
  toImage({ x, y }) {
    return { row: (y + this.offset.y) / this.scale, column: (x + this.offset.x) / this.scale };
  }

  /**
   * @param {Position} position
   * @returns {Point}
   */
  toScreen({ row, column }) {
    return { x: column * this.scale - this.offset.x, y: row * this.scale - this.offset.y };
  }

  /**
   * The top, left, bottom and right edges, in image pixels. They may lie outside the image.
   * @param {number} margin Added on each side, as a fraction of the view's size.
   */
  edges(margin = 0) {
    const { width, height } = this.size;
    const first = this.toImage({ x: -margin * width, y: -margin * height });
    const last = this.toImage({ x: (1 + margin) * width, y: (1 + margin) * height });
    return [first.row, first.column, last.row, last.column];
  }

  /**
   * The centre of a view at `zoom` that shows at `to` what this view shows at `from`.
   * @param {Point} from
   * @param {Point} to
   * @param {number} zoom
   * @returns {Position}
   */
  centreAfter(from, to, zoom) {
    const { centre, middle, scale } = this;
    return {
      row: centre.row + (from.y - middle.y) / scale - (to.y - middle.y) / 2 ** zoom,
      column: centre.column + (from.x - middle.x) / scale - (to.x - middle.x) / 2 ** zoom,
    };
  }

  /**
   * Interpolates the centre and the inverse of the scale, which keeps the anchor of a zoom still.
   * @param {View} end
   * @param {number} fraction
   */
  towards(end, fraction) {
    /** @type {(from: number, to: number) => number} */
    const mix = (from, to) => from + (to - from) * fraction;
    const centre = { row: mix(this.centre.row, end.centre.row), column: mix(this.centre.column, end.centre.column) };
    const zoom = this.zoom === end.zoom ? end.zoom : -Math.log2(mix(1 / this.scale, 1 / end.scale));
    return new View(centre, zoom, end.size);
  }
}
