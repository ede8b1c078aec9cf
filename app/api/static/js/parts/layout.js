// The boxes that every screen is made of.

import { h, icon, newId, show } from "./dom.js";
import { percent } from "./format.js";
import { failure } from "./messages.js";

export const stack = (...children) => h("div", { class: "stack" }, children);
export const pair = (...children) => h("div", { class: "pair" }, children);
export const mainAndAside = (main, aside) => h("div", { class: "main-and-aside" }, main, aside);
export const actions = (...children) => h("div", { class: "actions" }, children);
export const spread = (...children) => h("div", { class: "actions spread" }, children);
export const fields = (...children) => h("div", { class: "fields" }, children);
export const hint = (...children) => h("p", { class: "hint" }, children);
/** `kind` is "good", "info", "warn", "bad" or "quiet". */
export const badge = (text, kind = "info") => h("span", { class: `badge ${kind}` }, text);
export const printOnly = (...children) => h("div", { class: "print-only" }, children);
export const unseen = (text) => h("span", { class: "unseen" }, text);

/** The top of a screen: its name, one line about it, and its buttons. */
export function head(heading, line, tools) {
  const words = [h("h1", { tabindex: -1 }, heading), line && h("p", { class: "lead" }, line)];
  return h("header", { class: "head" }, h("div", {}, words), screenOnly(actions(tools)));
}

export const card = (heading, ...children) => cardWithTools(heading, null, children);

/** A card with buttons or a badge beside its heading. */
export function cardWithTools(heading, tools, ...children) {
  const id = newId();
  const words = h("h2", { id, tabindex: -1 }, heading);
  const top = tools ? spread(words, actions(tools)) : words;
  return h("section", { class: "card", "aria-labelledby": id }, top, children);
}

/** What a screen or a card shows while it has nothing to show, with the buttons that start it. */
export function empty(picture, heading, line, ...buttons) {
  const parts = [icon(picture), h("h2", {}, heading), h("p", {}, line), actions(buttons)];
  return h("div", { class: "empty" }, parts);
}

/** One line of explanation, with further paragraphs on request. */
export function explained(line, ...paragraphs) {
  const summary = h("summary", {}, line, " ", h("span", { class: "more" }, "More"));
  const rest = paragraphs.filter(Boolean).map((words) => h("p", {}, words));
  return rest.length ? h("details", { class: "explained" }, summary, stack(rest)) : hint(line);
}

export function screenOnly(element) {
  element.classList.add("screen-only");
  return element;
}

export function folded(summary, ...children) {
  return h("details", {}, h("summary", {}, summary), stack(children));
}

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

/** A place for content that takes a request: it shows the latest load's result, or its error. */
export function slot() {
  const element = stack();
  let latest;
  /** `produce` is given a function that says whether its load is still the latest. */
  async function load(produce, waiting) {
    const turn = (latest = Symbol());
    const isLatest = () => turn === latest;
    if (waiting) show(element, h("p", { class: "hint", role: "status" }, waiting));
    element.setAttribute("aria-busy", "true");
    const content = await Promise.resolve(isLatest).then(produce).catch(failure);
    if (!isLatest()) return;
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
