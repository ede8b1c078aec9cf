// Tables. A column is { title, cell(row), kind }, where kind is "numeric", "prose" or absent.

import { h } from "./dom.js";
import { count } from "./format.js";
import { actions, button, printOnly, screenOnly, slot, stack } from "./parts.js";

const MOST_PRINTED = 500;

export const numeric = (title, cell) => ({ title, cell, kind: "numeric" });
export const prose = (title, cell) => ({ title, cell, kind: "prose" });
export const plain = (title, cell) => ({ title, cell });

/** A wide table scrolls on its own, by keyboard too. */
export function scrolling(label, ...sections) {
  const attributes = { class: "scroll", tabindex: 0, role: "group", "aria-label": label };
  return h("div", attributes, h("table", {}, sections));
}

export function table(label, columns, rows) {
  const shown = columns.filter(Boolean);
  const head = shown.map(({ title, kind }) => h("th", { scope: "col", class: kind }, title));
  const cells = (row) => shown.map(({ cell, kind }) => h("td", { class: kind }, cell(row)));
  const body = rows.map((row) => h("tr", {}, cells(row)));
  return scrolling(label, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** Shows `render(offset, size)`, with buttons that move through `total` rows. */
export function paged(total, size, render) {
  const page = slot();
  const place = h("span", { class: "hint", role: "status" });
  let offset = 0;
  const reachable = (start) => start >= 0 && start < total;
  const [previous, next] = [
    ["Previous", -size],
    ["Next", size],
  ].map(([text, step]) => button(text, () => reachable(offset + step) && turn(offset + step)));
  function turn(start) {
    offset = start;
    place.textContent = `${start + 1}–${Math.min(start + size, total)} of ${count(total, "row")}`;
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    previous.ariaDisabled = !reachable(start - size);
    next.ariaDisabled = !reachable(start + size);
    page.load(() => render(start, size));
  }
  turn(0);
  return stack(page.element, total > size && actions([previous, next].map(screenOnly), place));
}

/** Paper has no Next button, so all rows are printed, unless they are very many. */
export function pagedTable(label, columns, rows, size) {
  const whole = () => table(label, columns, rows);
  if (rows.length <= size) return whole();
  const page = (start) => table(label, columns, rows.slice(start, start + size));
  const pages = paged(rows.length, size, page);
  return rows.length > MOST_PRINTED ? pages : [screenOnly(pages), printOnly(whole())];
}
