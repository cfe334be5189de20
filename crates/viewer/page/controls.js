// The panel's inputs, and the style that they stand for.

import { cloneTemplate, find, setOptions } from "./dom.js";

/** @import { Layer, Style } from "./server.js" */

const PICKERS = [["Band"], ["Plus", "Minus"], ["Red", "Green", "Blue"]];
/** With more bands than this, prefetching them all would evict the ones that are shown from the server's cache. */
const MAX_PREFETCHED = 16;

export class Controls {
  /**
   * @param {HTMLFormElement} form
   * @param {Layer} layer
   * @param {() => void} onChange
   */
  constructor(form, layer, onChange) {
    this.form = form;
    this.layer = layer;
    setOptions(
      this.#select("preset"),
      layer.presets.map(({ name }) => name),
    );
    setOptions(this.#select("map"), layer.maps);
    find(form, ".rayleigh", HTMLElement).hidden = !layer.canCorrect;
    this.sliders = layer.sliders.map(([name, length]) => {
      const label = find(form, ".sliders", HTMLElement).appendChild(cloneTemplate("slider"));
      find(label, "span", HTMLElement).textContent = name;
      label.hidden = length < 2;
      return Object.assign(find(label, "input", HTMLInputElement), {
        max: String(length - 1),
        // A time series is 0 on its first date.
        value: String(Math.max(layer.dates.length - 1, 0)),
      });
    });
    /** @type {HTMLSelectElement[]} */
    this.pickers = [];
    this.#applyPreset();
    this.#showNumbers();
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = ({ target }) => {
      if (target === this.#select("file")) return;
      if (target === this.#select("preset")) this.#applyPreset();
      this.#showNumbers();
      onChange();
    };
  }

  /** @returns {Style} */
  style() {
    const picked = this.pickers.map((picker) => picker.selectedIndex);
    const { bands, index } = this.#preset();
    const [low, high] = ["low", "high"].map((name) => this.#input(name).value);
    return {
      bands: this.#planes(picked),
      rayleigh: this.#input("rayleigh").checked,
      gain: this.#factor("gain"),
      gamma: this.#factor("gamma"),
      ...(picked.length < 3 && { map: this.#select("map").value }),
      ...(index && String(picked) === String(bands) && { index }),
      ...(low && { low }),
      ...(high && { high }),
    };
  }

  /** The names of the selected bands. */
  names() {
    return this.pickers.map((picker) => picker.value);
  }

  /** The bands that the user may pick next. */
  bandsToPrefetch() {
    const { bands } = this.layer;
    return bands.length > 1 && bands.length <= MAX_PREFETCHED ? this.#planes([...bands.keys()]) : null;
  }

  /** @param {number[]} bands */
  #planes(bands) {
    const page = this.sliders.reduce((before, slider) => before * (+slider.max + 1) + slider.valueAsNumber, 0);
    return bands.map((band) => page * this.layer.bands.length + band).join();
  }

  #applyPreset() {
    const { bands, map, range } = this.#preset();
    const labels = bands.map((band, index) => {
      const label = cloneTemplate("picker");
      const picker = find(label, "select", HTMLSelectElement);
      find(label, "span", HTMLElement).textContent = picker.ariaLabel = PICKERS[bands.length - 1][index];
      setOptions(picker, this.layer.bands);
      picker.selectedIndex = band;
      label.hidden = this.layer.bands.length < 2;
      return label;
    });
    find(this.form, ".pickers", HTMLElement).replaceChildren(...labels);
    this.pickers = labels.map((label) => find(label, "select", HTMLSelectElement));
    find(this.form, ".colour-map", HTMLElement).hidden = !map;
    this.#select("map").value = map ?? "";
    [this.#input("low").value, this.#input("high").value] = range?.map(String) ?? ["", ""];
    this.#input("gain").value = this.#input("gamma").value = "0";
  }

  #showNumbers() {
    /** @type {(input: HTMLInputElement, text: string) => void} */
    const show = (input, text) => input.nextElementSibling?.replaceChildren(text);
    for (const name of ["gain", "gamma"]) show(this.#input(name), this.#factor(name).toFixed(2));
    for (const slider of this.sliders) {
      show(slider, this.layer.dates[slider.valueAsNumber] ?? String(slider.valueAsNumber + 1));
    }
  }

  #preset() {
    return this.layer.presets[this.#select("preset").selectedIndex];
  }

  /** @param {string} name Of a slider whose value is a base-2 logarithm. */
  #factor(name) {
    return +(2 ** this.#input(name).valueAsNumber).toFixed(2);
  }

  /** @param {string} name */
  #input(name) {
    return find(this.form, `[name=${name}]`, HTMLInputElement);
  }

  /** @param {string} name */
  #select(name) {
    return find(this.form, `[name=${name}]`, HTMLSelectElement);
  }
}
