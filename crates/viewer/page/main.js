// One pane, or two that move together.

import { cloneTemplate, find, setOptions } from "./dom.js";
import { Pane } from "./pane.js";
import { request } from "./server.js";
import { watchServer } from "./watch.js";

/**
 * @import { Description, Layer } from "./server.js"
 * @import { Position } from "./view.js"
 */

/** @type {Description[]} */
const descriptions = await (await request("files")).json();
const layers = descriptions.map((description, number) => ({ ...description, number }));
const main = find(document, "main", HTMLElement);
let isFollowing = false;

/**
 * The position at the same fractions of another image's height and width.
 * @param {Position} position
 * @param {Layer} from
 * @param {Layer} to
 */
function corresponding({ row, column }, from, to) {
  return { row: (row * to.rows) / from.rows, column: (column * to.columns) / from.columns };
}

/**
 * @param {Pane} leader
 * @param {number} duration Of the animation, in milliseconds.
 */
function follow(leader, duration) {
  if (isFollowing) return;
  isFollowing = true;
  const { centre, zoom } = leader.viewport.view;
  for (const { viewport, layer } of panes.filter((pane) => pane !== leader)) {
    const levels = Math.round(Math.log2(layer.columns / leader.layer.columns));
    viewport.moveTo(corresponding(centre, leader.layer, layer), zoom - levels, duration);
  }
  isFollowing = false;
}

/**
 * @param {Layer} layer
 * @param {HTMLElement} element
 * @returns {Pane}
 */
function open(layer, element) {
  const pane = new Pane(layer, element, (position) => {
    for (const each of panes) each.readOut(corresponding(position, layer, each.layer));
  });
  pane.viewport.onMove((duration) => follow(pane, duration));
  element.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.name !== "slider") return;
    for (const other of panes) if (other !== pane) other.controls.follow(pane.controls);
  });
  const chooser = find(element, "[name=file]", HTMLSelectElement);
  setOptions(
    chooser,
    layers.map(({ name }) => name),
  );
  chooser.selectedIndex = layer.number;
  chooser.hidden = layers.length < 3;
  chooser.onchange = () => {
    pane.close();
    const fresh = cloneTemplate("pane");
    element.replaceWith(fresh);
    const next = open(layers[chooser.selectedIndex], fresh);
    panes[panes.indexOf(pane)] = next;
    const leader = panes.find((other) => other !== next) ?? next;
    follow(leader, 0);
    next.controls.follow(leader.controls);
  };
  return pane;
}

const elements = layers.slice(0, 2).map(() => main.appendChild(cloneTemplate("pane")));
const panes = elements.map((element, number) => open(layers[number], element));
document.title = `${layers.map(({ name }) => name).join(", ")} - Pellicle`;
watchServer();
