// The time series of the pixel under the cursor.

import { formatNumber } from "./readouts.js";

const WIDTH = 232;
const HEIGHT = 130;
const MARGIN = { left: 4, right: 4, top: 20, bottom: 36 };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/**
 * @param {HTMLElement} parent
 * @param {string[]} dates As YYYY-MM-DD.
 * @param {(?number)[]} values One for each date.
 * @param {{shown: number, unit: string}} about The date that the map shows, and the unit of the values.
 */
export function showSeries(parent, dates, values, { shown, unit }) {
  const known = values.flatMap((value, date) => (value === null ? [] : [{ value, date }]));
  if (known.length === 0) return parent.replaceChildren();
  const times = dates.map(Date.parse);
  const [low, high] = [Math.min, Math.max].map((end) => end(...known.map(({ value }) => value)));
  const points = known.map(({ value, date }) => {
    const across = (times[date] - times[0]) / (times[times.length - 1] - times[0]);
    const down = high > low ? (high - value) / (high - low) : 0.5;
    const cx = MARGIN.left + across * (WIDTH - MARGIN.left - MARGIN.right);
    return { cx, cy: MARGIN.top + down * (HEIGHT - MARGIN.top - MARGIN.bottom), date };
  });
  const [least, most] = [low, high].map((value) => `${formatNumber(value, 3)} ${unit}`.trim());
  const label = `Time series, from ${least} to ${most}`;
  const plot = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label });
  plot.append(
    shape("polyline", { points: points.map(({ cx, cy }) => `${cx},${cy}`).join(" ") }),
    ...points.map(({ cx, cy, date }) =>
      shape("circle", { cx, cy, ...(date === shown ? { r: 4, class: "shown" } : { r: 2 }) }),
    ),
    shape("text", { x: 0, y: 12 }, most),
    shape("text", { x: 0, y: HEIGHT - 19 }, least),
    shape("text", { x: 0, y: HEIGHT - 3 }, dates[0]),
    shape("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, dates[dates.length - 1]),
  );
  parent.replaceChildren(plot);
}
