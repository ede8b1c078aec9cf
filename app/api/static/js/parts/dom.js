// Building elements. Strings always become text nodes, so users' text is never read as markup.

import ICONS from "../../vendor/lucide/icons.js";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return show(element, children);
}

/** Replaces an element's content. Lists are flattened; null and false stand for nothing. */
export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((one) => one != null && one !== false));
  return element;
}

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

let lastId = 0;

export const newId = () => `element-${++lastId}`;

/** A picture beside some words, by its name in vendor/lucide/icons.js. */
export function icon(name) {
  const picture = svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" });
  return Object.assign(picture, { innerHTML: ICONS[name] });
}
