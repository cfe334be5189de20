// The panel's inputs, and the style that they stand for.

/** @import { Layer, Style } from "./server.js" */

const PICKERS = [["Band"], ["Plus", "Minus"], ["Red", "Green", "Blue"]];
/** With more bands than this, reading them all ahead would crowd out the ones that are shown. */
const MAX_WARMED = 16;

/**
 * @template T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(parent, selector, kind) {
  const found = parent.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page lacks ${selector}`);
}

/** @param {string} template */
export function copyOf(template) {
  const { content } = find(document, `#${template}`, HTMLTemplateElement);
  return find(document.importNode(content, true), "*", HTMLElement);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 */
export function offer(select, names) {
  select.replaceChildren(...names.map((name) => new Option(name)));
}

export class Controls {
  /**
   * @param {HTMLFormElement} form
   * @param {Layer} layer
   * @param {() => void} onChange
   */
  constructor(form, layer, onChange) {
    this.form = form;
    this.layer = layer;
    offer(
      this.#select("preset"),
      layer.presets.map(({ name }) => name),
    );
    offer(this.#select("map"), layer.maps);
    find(form, ".for-air", HTMLElement).hidden = !layer.canCorrect;
    this.sliders = layer.sliders.map(([name, length]) => {
      const label = find(form, ".sliders", HTMLElement).appendChild(copyOf("slider"));
      find(label, "span", HTMLElement).textContent = name;
      label.hidden = length < 2;
      return Object.assign(find(label, "input", HTMLInputElement), { max: String(length - 1) });
    });
    /** @type {HTMLSelectElement[]} */
    this.pickers = [];
    this.#takePreset();
    this.#showNumbers();
    form.onsubmit = (event) => event.preventDefault();
    form.oninput = ({ target }) => {
      if (target === this.#select("file")) return;
      if (target === this.#select("preset")) this.#takePreset();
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

  /** Of the bands that are picked. */
  names() {
    return this.pickers.map((picker) => picker.value);
  }

  /** The bands that the user may pick next. */
  otherBands() {
    const { bands } = this.layer;
    return bands.length > 1 && bands.length <= MAX_WARMED ? this.#planes([...bands.keys()]) : null;
  }

  /** @param {number[]} bands */
  #planes(bands) {
    const page = this.sliders.reduce((before, slider) => before * (+slider.max + 1) + slider.valueAsNumber, 0);
    return bands.map((band) => page * this.layer.bands.length + band).join();
  }

  #takePreset() {
    const { bands, map, range } = this.#preset();
    const labels = bands.map((band, index) => {
      const label = copyOf("picker");
      const picker = find(label, "select", HTMLSelectElement);
      find(label, "span", HTMLElement).textContent = picker.ariaLabel = PICKERS[bands.length - 1][index];
      offer(picker, this.layer.bands);
      picker.selectedIndex = band;
      label.hidden = this.layer.bands.length < 2;
      return label;
    });
    find(this.form, ".pickers", HTMLElement).replaceChildren(...labels);
    this.pickers = labels.map((label) => find(label, "select", HTMLSelectElement));
    find(this.form, ".for-one", HTMLElement).hidden = !map;
    this.#select("map").value = map ?? "";
    [this.#input("low").value, this.#input("high").value] = range?.map(String) ?? ["", ""];
    this.#input("gain").value = this.#input("gamma").value = "0";
  }

  #showNumbers() {
    /** @type {(input: HTMLInputElement, text: string) => void} */
    const show = (input, text) => input.nextElementSibling?.replaceChildren(text);
    for (const name of ["gain", "gamma"]) show(this.#input(name), this.#factor(name).toFixed(2));
    for (const slider of this.sliders) show(slider, String(slider.valueAsNumber + 1));
  }

  #preset() {
    return this.layer.presets[this.#select("preset").selectedIndex];
  }

  /** @param {string} name Of a slider that counts doublings. */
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
