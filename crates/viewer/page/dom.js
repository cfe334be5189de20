// Helpers for the page's elements and templates.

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

/** @param {string} id */
export function cloneTemplate(id) {
  const { content } = find(document, `#${id}`, HTMLTemplateElement);
  return find(document.importNode(content, true), "*", HTMLElement);
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 */
export function setOptions(select, names) {
  select.replaceChildren(...names.map((name) => new Option(name)));
}

/**
 * The position of an event, in CSS pixels from the top left corner of `element`.
 * @param {HTMLElement} element
 * @param {MouseEvent} event
 */
export function pointIn(element, event) {
  const { left, top } = element.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/**
 * However often the result is called, `job` runs once, before the next frame.
 * @param {() => void} job
 */
export function oncePerFrame(job) {
  let isPending = false;
  return () => {
    if (isPending) return;
    isPending = true;
    requestAnimationFrame(() => {
      isPending = false;
      job();
    });
  };
}
