// The small pieces that every view is made of.

import { h, newId, show } from "./dom.js";
import { percent, sentence } from "./format.js";

const MOST_ALIKE = 3;

export const stack = (...children) => h("div", { class: "stack" }, children);
export const pair = (...children) => h("div", { class: "pair" }, children);
export const actions = (...children) => h("div", { class: "actions" }, children);
export const fields = (...children) => h("div", { class: "fields" }, children);
export const hint = (...children) => h("p", { class: "hint" }, children);
export const badge = (text, kind = "") => h("span", { class: `badge ${kind}` }, text);
export const title = (text) => h("h1", { tabindex: -1 }, text);

export function card(heading, ...children) {
  const id = newId();
  return h("section", { class: "card", "aria-labelledby": id }, h("h2", { id }, heading), children);
}

export function screenOnly(element) {
  element.classList.add("screen-only");
  return element;
}

export const printOnly = (...children) => h("div", { class: "print-only" }, children);

export function button(text, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, text);
}

export function folded(summary, ...children) {
  return h("details", {}, h("summary", {}, summary), stack(children));
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: "stack", onsubmit }, children);
}

export function field(label, control, help) {
  control.id = newId();
  const note = help && h("span", { class: "hint", id: newId() }, help);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/** `choices` are [value, text] pairs, or texts that are their own values. */
export function options(choices) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  return pairs.map(([value, text]) => h("option", { value }, text));
}

export const select = (choices, attributes = {}) => h("select", attributes, options(choices));

/** Terms and their values, as large "figures" or plain "facts". Null values are left out. */
export function terms(kind, entries) {
  const items = Object.entries(entries)
    .filter(([, value]) => value != null)
    .map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
  return h("dl", { class: kind }, kind === "facts" ? items : items.map((i) => h("div", {}, i)));
}

export function withShare(element, share) {
  element.style.setProperty("--share", share);
  return element;
}

/** Bars for the largest of some [name, share] pairs. */
export function shares(entries, most) {
  const largest = entries.toSorted((a, b) => b[1] - a[1]).slice(0, most);
  const rows = largest.map(([name, share]) => [
    h("span", {}, name),
    withShare(h("span", { class: "bar" }), share),
    h("span", { class: "numeric" }, percent(share)),
  ]);
  return h("div", { class: "shares" }, rows);
}

/** The service writes the names of options between backticks. */
function withCode(text) {
  return text.split(/`([\w.[\]]+)`/).map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

/** Warnings or flags, with those of one code together. */
export function notices(list) {
  const items = [...new Set(list.map(({ code }) => code))].map((code) => {
    const details = list.filter((one) => one.code === code).map((one) => one.detail);
    const heading = h("strong", {}, `${sentence(code)}. `);
    const [first, rest] = [details.slice(0, MOST_ALIKE), details.slice(MOST_ALIKE)];
    const more =
      rest.length > 0 && folded(`${rest.length} more`, h("p", {}, withCode(rest.join(" "))));
    return h("li", { class: "notice" }, heading, withCode(first.join(" ")), more);
  });
  return h("ul", { class: "stack notices" }, items);
}

export function failure(error) {
  return h("p", { class: "notice error", role: "alert" }, withCode(error.message));
}

/** A place for content that takes a request: it shows the latest load's result, or its error. */
export function slot() {
  const element = stack();
  let latest;
  async function load(produce, waiting) {
    const turn = (latest = Symbol());
    if (waiting) show(element, h("p", { class: "hint", role: "status" }, waiting));
    element.setAttribute("aria-busy", "true");
    const content = await Promise.resolve().then(produce).catch(failure);
    if (turn !== latest) return;
    element.removeAttribute("aria-busy");
    show(element, content);
  }
  return { element, load };
}

export function later(produce, waiting = "Loading…") {
  const { element, load } = slot();
  load(produce, waiting);
  return element;
}
