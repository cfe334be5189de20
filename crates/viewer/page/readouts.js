// The legend, and the values under the cursor.

/**
 * @typedef {{names: string[], ranges: [number, number][], colours: number[][], remarks: string[]}} Legend
 * @typedef {{values: [string, ?number][], counts: (?number)[], place: ?[number, number]}} Probe
 */

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children Text stays text.
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * @param {?number} value
 * @param {number} digits
 */
export function formatNumber(value, digits) {
  return value === null ? "no data" : String(+value.toPrecision(digits));
}

/**
 * @param {HTMLElement} parent
 * @param {Legend} legend
 */
export function showLegend(parent, { names, ranges, colours }) {
  const scales = ranges.map(([low, high], primary) => {
    const own = colours.map((colour) => colour.map((byte, at) => (ranges.length > 1 && at !== primary ? 0 : byte)));
    const bar = element("div", "bar");
    bar.style.background = `linear-gradient(to right, ${own.map((colour) => `rgb(${colour})`)})`;
    const digits = Math.min(3 + Math.max(0, Math.floor(Math.log10(Math.abs(high) / (high - low)))), 7);
    const ticks = [low, (low + high) / 2, high].map((value) => element("span", "", formatNumber(value, digits)));
    return element("div", "", names[primary], bar, element("div", "ticks", ...ticks));
  });
  parent.replaceChildren(...scales);
}

/**
 * @param {HTMLElement} parent
 * @param {number[]} pixel Its row and its column.
 * @param {{bands: string[], quantities: string[], axes: string[]}} names
 * @param {Probe} probe
 */
export function showValues(parent, pixel, { bands, quantities, axes }, { values, counts, place: onMap }) {
  const isIndex = values.length < counts.length;
  const isStored = !isIndex && values.every(([, value], at) => value === counts[at]);
  const lines = [
    ["Row, column", pixel.join(", ")],
    ...(onMap ?? []).map((coordinate, axis) => [axes[axis], formatNumber(coordinate, 9)]),
    ...values.map(([name, value], at) => [isIndex ? name : quantities[at], formatNumber(value, 6)]),
    ...(isStored
      ? []
      : counts.map((count, at) => [`${bands[at].replace(" (K)", "")}, stored`, formatNumber(count, 7)])),
  ];
  parent.replaceChildren(...lines.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]));
}
