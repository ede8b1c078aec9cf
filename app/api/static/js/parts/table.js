// Tables. A column is { title, cell(row), kind, key(row) }; with a `key`, rows can be sorted by it.

import { button } from "./controls.js";
import { h, show } from "./dom.js";
import { compareNames, count, whole } from "./format.js";
import { printOnly, screenOnly, slot, stack } from "./layout.js";

const MOST_PRINTED = 500;

const ofKind = (kind) => (title, cell, key) => ({ title, cell, key, kind });
export const plain = ofKind();
export const numeric = ofKind("numeric");
export const prose = ofKind("prose");
/** For users' names, which wrap so that a long one cannot push the rest out of view. */
export const named = ofKind("name");

/** A wide table scrolls on its own, by keyboard too. */
export function scrolling(label, ...sections) {
  const attributes = { class: "scroll", tabindex: 0, role: "group", "aria-label": label };
  return h("div", attributes, h("table", {}, sections));
}

const plainHeading = ({ title, kind }) => h("th", { scope: "col", class: kind }, title);

function body(columns, rows) {
  const cells = (row) => columns.map(({ cell, kind }) => h("td", { class: kind }, cell(row)));
  return rows.map((row) => h("tr", {}, cells(row)));
}

export function table(label, columns, rows) {
  const shown = columns.flat().filter(Boolean);
  const head = h("thead", {}, h("tr", {}, shown.map(plainHeading)));
  return scrolling(label, head, h("tbody", {}, body(shown, rows)));
}

/** Buttons that move through rows by calling `turn(offset)`. `update` says where that led. */
function pager(size, turn) {
  const place = h("span", { class: "hint", role: "status" });
  let [offset, last] = [0, 0];
  const moves = Object.entries({
    First: () => 0,
    Previous: () => Math.max(0, offset - size),
    Next: () => Math.min(last, offset + size),
    Last: () => last,
  }).map(([text, to]) => {
    const move = () => to() !== offset && turn(to());
    return [button(text, move, { class: "ghost screen-only" }), to];
  });
  const controls = moves.map(([control]) => control);
  const element = h("div", { class: "actions pager" }, place, controls);
  function update(start, total) {
    [offset, last] = [start, size * Math.max(0, Math.ceil(total / size) - 1)];
    element.hidden = total <= size;
    show(
      place,
      `${whole(start + 1)}–${whole(Math.min(start + size, total))} of ${count(total, "row")}`,
    );
    // Unlike `disabled`, this leaves the keyboard's focus where it is.
    for (const [control, to] of moves) control.setAttribute("aria-disabled", to() === offset);
  }
  element.hidden = true;
  return { element, update };
}

/** Rows that the service holds. `read(offset, limit)` gives { total, content }. */
export function fetchedPages(size, read) {
  const page = slot();
  const controls = pager(size, turn);
  let present;
  function turn(offset = 0) {
    present = offset;
    return page.load(async (isLatest) => {
      const { total, content } = await read(offset, size);
      if (isLatest()) controls.update(offset, total);
      return content;
    });
  }
  turn();
  return {
    element: stack(page.element, controls.element),
    restart: () => turn(),
    reload: () => turn(present),
  };
}

/** Empty values come last, in either direction. */
function sorted(rows, key, sign) {
  const compare = (a, b) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return sign * (typeof a === "number" && typeof b === "number" ? a - b : compareNames(a, b));
  };
  const keyed = rows.map((row) => [key(row), row]);
  return keyed.sort((a, b) => compare(a[0], b[0])).map(([, row]) => row);
}

/** Rows that the page holds, a few at a time. Paper has no Next button, so it gets them all. */
export function pagedTable(label, columns, rows, size) {
  const shown = columns.flat().filter(Boolean);
  const [page, paper] = [h("tbody"), printOnly()];
  const controls = pager(size, turn);
  const isPrintedWhole = rows.length > size && rows.length <= MOST_PRINTED;
  const headings = shown.map(heading);
  let order = rows;

  function turn(offset) {
    show(page, body(shown, order.slice(offset, offset + size)));
    controls.update(offset, rows.length);
  }
  function arrange(ordered) {
    order = ordered;
    turn(0);
    if (isPrintedWhole) show(paper, table(label, shown, order));
  }
  function heading(column) {
    const cell = plainHeading(column);
    function sort() {
      const rising = cell.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", rising ? "ascending" : "descending");
      arrange(sorted(rows, column.key, rising ? 1 : -1));
    }
    return column.key ? show(cell, button(column.title, sort, { class: "sort" })) : cell;
  }

  arrange(rows);
  const pages = stack(
    scrolling(label, h("thead", {}, h("tr", {}, headings)), page),
    controls.element,
  );
  return isPrintedWhole ? [screenOnly(pages), paper] : pages;
}
