// Which classes are taken for which.

import { h } from "./dom.js";
import { given, whole } from "./format.js";
import { card, hint, withShare } from "./layout.js";
import { named, numeric, pagedTable, scrolling } from "./table.js";

const MOST_CLASSES = 40;
/** With more classes than this, the cells are small and the headings stand upright. */
const FEW_CLASSES = 4;
const PAIRS_A_PAGE = 8;

function matrixCard({ labels, matrix }) {
  const rows = matrix.map((counts, row) => {
    const total = counts.reduce((a, b) => a + b) || 1;
    const cells = counts.map((n, column) => {
      const look = `${row === column ? "tone-main" : "tone-mark"} ${n ? "" : "none"}`;
      return withShare(h("td", { class: look }, n), n && 0.25 + (0.75 * n) / total);
    });
    return h("tr", {}, h("th", { scope: "row", title: labels[row] }, given(labels[row])), cells);
  });
  const headings = labels.map((label) => h("th", { scope: "col" }, h("span", {}, given(label))));
  const head = h("thead", {}, h("tr", {}, h("td"), headings));
  const grid = scrolling("Counts by class", head, h("tbody", {}, rows));
  const box = h("div", { class: `confusion ${labels.length > FEW_CLASSES ? "many" : ""}` }, grid);
  box.style.setProperty("--classes", labels.length);
  const note = "A row for each reference class, a column for each predicted one.";
  return card("Confusion matrix", box, hint(note));
}

function pairsCard({ labels, matrix }) {
  const pairs = matrix
    .flatMap((counts, row) => counts.map((n, column) => ({ row, column, n })))
    .filter(({ row, column, n }) => n && row !== column)
    .sort((a, b) => b.n - a.n);
  const columns = [
    named("Reference", ({ row }) => given(labels[row])),
    named("Taken for", ({ column }) => given(labels[column])),
    numeric("Samples", ({ n }) => whole(n)),
  ];
  const list = pairs.length > 0 && pagedTable("Confused classes", columns, pairs, PAIRS_A_PAGE);
  return card("Most often confused", list || hint("No class was taken for another."));
}

/** The matrix; or, for more classes than one could read in it, the pairs that were confused. */
export const confusionCard = (confusion) =>
  confusion && (confusion.labels.length > MOST_CLASSES ? pairsCard : matrixCard)(confusion);
