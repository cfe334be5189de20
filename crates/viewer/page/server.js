// The page's requests to `pellicle view`.

/**
 * @typedef {{name: string, bands: number[], index: ?string, map: ?string, range: ?[number, number]}} Preset
 * @typedef {object} Description
 * @property {string} name
 * @property {string} kind
 * @property {number} rows
 * @property {number} columns
 * @property {[string, number][]} sliders
 * @property {string[]} dates Of the planes, if it is a time series.
 * @property {string} unit
 * @property {string[]} bands
 * @property {string[]} quantities
 * @property {number[]} unusable
 * @property {number[]} uncorrectable
 * @property {?string} system
 * @property {[string, string]} axes
 * @property {Preset[]} presets
 * @property {string[]} maps
 * @property {boolean} canCorrect
 * @typedef {Description & {number: number}} Layer
 * @typedef {Record<string, string | number | boolean>} Style
 * @typedef {{top: number, left: number, rows: number, columns: number, step: number}} Region
 */

/** @type {Region} For a request whose answer does not depend on the region. */
export const FIRST_PIXEL = { top: 0, left: 0, rows: 1, columns: 1, step: 1 };

/**
 * The part of a rectangle that lies on the image, at one pixel in `step`; null if none does.
 * @param {Layer} layer
 * @param {number[]} edges Top, left, bottom and right.
 * @param {number} step
 * @returns {?Region}
 */
export function regionOf(layer, edges, step) {
  const [top, left] = edges.slice(0, 2).map((edge) => Math.floor(Math.max(edge, 0) / step) * step);
  const rows = Math.ceil((Math.min(edges[2], layer.rows) - top) / step);
  const columns = Math.ceil((Math.min(edges[3], layer.columns) - left) / step);
  return rows > 0 && columns > 0 ? { top, left, rows, columns, step } : null;
}

/**
 * @param {Layer} layer
 * @param {string} endpoint
 * @param {Style} style
 * @param {Region} region
 */
export function urlOf(layer, endpoint, style, region) {
  const fields = Object.entries({ ...style, ...region }).map(([name, value]) => [name, String(value)]);
  return `files/${layer.number}/${endpoint}?${new URLSearchParams(fields)}`;
}

/**
 * Throws the server's own message.
 * @param {string} url
 * @param {AbortSignal} [signal]
 */
export async function request(url, signal) {
  const response = await fetch(url, { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The viewer has stopped: run `pellicle view` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {Layer} layer
 * @param {Style} style
 * @param {Region} region
 * @param {AbortSignal} [signal]
 */
export async function fetchPixels(layer, style, region, signal) {
  const response = await request(urlOf(layer, "pixels", style, region), signal);
  return new ImageData(new Uint8ClampedArray(await response.arrayBuffer()), region.columns, region.rows);
}

/**
 * Runs `job` once at a time. Calls that arrive during a run are merged into one further run.
 * @param {() => Promise<void>} job It must not throw.
 */
export function latestOnly(job) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await job();
    }
    isRunning = false;
  };
}
