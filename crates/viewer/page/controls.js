// The panel's inputs, and the style that they stand for.

import { cloneTemplate, find, setOptions } from "./dom.js";

/** @import { Layer, Style } from "./server.js" */

const PICKERS = [["Band"], ["Plus", "Minus"], ["Red", "Green", "Blue"]];
/** With more bands than this, prefetching them all would evict the ones that are shown from the server's cache. */
const MAX_PREFETCHED = 16;

/** Their names are true of any bands. */
const GENERAL = ["Composite", "Normalised difference", "Values"];

export class Controls {
  /** The one that was last chosen. The list says "Custom" while the controls show something else. */
  #preset;
  /** The last ends that made a range, as they were typed. */
  #range = ["", ""];
  #onChange;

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
    this.#select("preset").add(Object.assign(new Option("Custom"), { hidden: true, disabled: true }));
    this.#preset = layer.presets[0];
    this.#onChange = onChange;
    setOptions(this.#select("map"), layer.maps);
    find(form, ".alone", HTMLElement).hidden = layer.sliders.every(
      ([name, length]) => name === "Channel" || length < 2,
    );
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
    this.#update();
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = ({ target }) => {
      if (target === this.#select("file")) return;
      if (target === this.#select("preset")) this.#applyPreset();
      this.#update();
      onChange();
    };
    form.onchange = () => {
      find(form, ".hint", HTMLElement).textContent = this.#isRange() ? "" : "Give two numbers, the lower one first.";
    };
  }

  /**
   * Moves each slider to the place of another file's that has the same length, counting from the last.
   * @param {Controls} leader
   */
  follow(leader) {
    const [own, others] = [this, leader].map(({ sliders }) => sliders.filter(({ max }) => max !== "0").reverse());
    for (const [index, slider] of own.entries()) {
      if (slider.max === others[index]?.max) slider.value = others[index].value;
    }
    this.#update();
    this.#onChange();
  }

  /** @returns {Style} */
  style() {
    const picked = this.#picked();
    const { bands, index } = this.#preset;
    const [low, high] = this.#range;
    return {
      bands: this.#planes(picked),
      rayleigh: this.#canCorrect() && this.#input("rayleigh").checked,
      alone: this.#input("alone").checked,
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

  /** Those of their values, with the units. */
  quantities() {
    return this.#picked().map((band) => this.layer.quantities[band]);
  }

  /** What is shown, for the name of a file. */
  words() {
    const isIndex = "index" in this.style();
    const planes = this.sliders
      .filter(({ max }) => max !== "0")
      .map((slider) => slider.nextElementSibling?.textContent);
    return [...(isIndex ? [this.#preset.name] : this.names().map((name) => name.split(" (")[0])), ...planes];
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
    this.#preset = this.layer.presets[this.#select("preset").selectedIndex] ?? this.#preset;
    const { bands, map, range } = this.#preset;
    const labels = bands.map((band, index) => {
      const label = cloneTemplate("picker");
      const picker = find(label, "select", HTMLSelectElement);
      find(label, "span", HTMLElement).textContent = picker.ariaLabel = PICKERS[bands.length - 1][index];
      setOptions(picker, this.layer.bands);
      for (const unusable of this.layer.unusable) picker.options[unusable].disabled = true;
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

  #update() {
    if (this.#isRange()) {
      this.#range = ["low", "high"].map((name) => this.#input(name).value);
      find(this.form, ".hint", HTMLElement).textContent = "";
    }
    find(this.form, ".rayleigh", HTMLElement).hidden = !this.#canCorrect();
    const { name, bands } = this.#preset;
    const keepsMap = name !== "Phase" || this.#select("map").value === "cyclic";
    const holds = GENERAL.includes(name) || (String(this.#picked()) === String(bands) && keepsMap);
    this.#select("preset").selectedIndex = holds ? this.layer.presets.indexOf(this.#preset) : this.layer.presets.length;
    /** @type {(input: HTMLInputElement, text: string) => void} */
    const show = (input, text) => input.nextElementSibling?.replaceChildren(text);
    for (const name of ["gain", "gamma"]) show(this.#input(name), this.#factor(name).toFixed(2));
    for (const slider of this.sliders) {
      show(slider, this.layer.dates[slider.valueAsNumber] ?? String(slider.valueAsNumber + 1));
    }
  }

  #picked() {
    return this.pickers.map((picker) => picker.selectedIndex);
  }

  #canCorrect() {
    return this.layer.canCorrect && this.#picked().some((band) => !this.layer.uncorrectable.includes(band));
  }

  /** False while an end is half typed. */
  #isRange() {
    const [low, high] = [this.#input("low"), this.#input("high")];
    const isBad = [low, high].some((end) => end.validity.badInput || Math.abs(end.valueAsNumber) > 1e29);
    return !isBad && !(low.valueAsNumber >= high.valueAsNumber);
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
