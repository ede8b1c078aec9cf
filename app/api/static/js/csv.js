// Saving rows as a CSV file that is safe to open in a spreadsheet.

import { h } from "./dom.js";

const FORMULA = /^\s*[=+\-@]|^[\t\r]/;
const KEPT_MS = 60_000;

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

export function saveCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  // Excel takes a file for UTF-8 only if it starts with a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
