// How well predictions match reference values: in validation, or on samples that came with them.

import { extent } from "./axes.js";
import { chart } from "./chart.js";
import { field, select } from "./controls.js";
import { h, show } from "./dom.js";
import { given, number, percent, withUnit } from "./format.js";
import { card, fields, hint, pair, screenOnly, stack, withShare } from "./layout.js";
import { named, numeric, pagedTable, scrolling, table } from "./table.js";

const WORST_LISTED = 5;
const MOST_CLASSES = 40;
/** With more classes than this, the matrix takes a whole row and its headings stand upright. */
const FEW_CLASSES = 4;

/** Shows `render(name)` for one target at a time, with a menu if there are several. */
export function perTarget(label, names, render) {
  if (names.length < 2) return names.map(render);
  const content = stack(render(names[0]));
  const onchange = ({ target }) => show(content, render(target.value));
  return [screenOnly(fields(field(label, select(names, names[0], { onchange })))), content];
}

export function errorFigures(scores) {
  if ("accuracy" in scores) {
    return {
      Accuracy: percent(scores.accuracy),
      "Balanced accuracy": percent(scores.balanced_accuracy),
    };
  }
  return {
    RMSE: number(scores.rmse, 3),
    "R²": number(scores.r2),
    Bias: number(scores.bias, 2),
    "Largest error": number(scores.max_error, 3),
  };
}

function columnsOf(kind, format, link) {
  return [
    named("Sample", ({ id }) => (link ? h("a", { href: link(id) }, id) : id)),
    kind("Reference", (one) => given(one.reference)),
    kind("Predicted", (one) => format(one.value)),
  ];
}

function amountCards(name, samples, link) {
  const error = (one) => one.value - one.reference;
  const x = extent(samples.map((one) => one.reference));
  const legend = samples.some(({ verdict }) => verdict === "outlier") ? [["Outlier", "bad"]] : [];
  function plot(label, yTitle, height) {
    const dots = samples.map((one) => ({
      x: one.reference,
      y: height(one),
      tone: one.verdict === "outlier" ? "bad" : "main",
      title: () => `${one.id}: reference ${given(one.reference)}, predicted ${number(one.value)}`,
      link: link && (() => link(one.id)),
    }));
    const curves = [
      {
        x,
        y: x.map((value) => height({ reference: value, value })),
        tone: "quiet",
        weight: "guide",
      },
    ];
    return card(label, chart({ label, xTitle: `Reference ${name}`, yTitle, dots, curves, legend }));
  }
  const worst = samples
    .toSorted((a, b) => Math.abs(error(b)) - Math.abs(error(a)))
    .slice(0, WORST_LISTED);
  const columns = [
    ...columnsOf(numeric, number, link),
    numeric("Error", (one) => number(error(one), 3)),
  ];
  return [
    pair(
      plot("Predicted against reference", `Predicted ${name}`, (one) => one.value),
      plot("Residuals", "Predicted − reference", error),
    ),
    card("Largest errors", table("The samples predicted worst", columns, worst)),
  ];
}

function confusionMatrix({ labels, matrix }) {
  const rows = matrix.map((counts, row) => {
    const total = counts.reduce((a, b) => a + b) || 1;
    const cells = counts.map((n, column) => {
      const cell = h(
        "td",
        { class: `${row === column ? "tone-main" : "tone-mark"} ${n ? "" : "none"}` },
        n,
      );
      return withShare(cell, n && 0.25 + (0.75 * n) / total);
    });
    return h("tr", {}, h("th", { scope: "row" }, given(labels[row])), cells);
  });
  const head = h(
    "tr",
    {},
    h("td"),
    labels.map((label) => h("th", { scope: "col" }, h("span", {}, given(label)))),
  );
  const grid = scrolling("Counts by class", h("thead", {}, head), h("tbody", {}, rows));
  const box = h("div", { class: `confusion ${labels.length > FEW_CLASSES ? "many" : ""}` }, grid);
  box.style.setProperty("--classes", labels.length);
  return card(
    "Confusion matrix",
    box,
    hint("A row for each reference class, a column for each predicted one."),
  );
}

function classCards({ confusion }, samples, link) {
  const wrong = samples.filter((one) => one.value !== one.reference);
  const size = confusion.labels.length;
  return (size > FEW_CLASSES ? stack : pair)(
    size <= MOST_CLASSES && confusionMatrix(confusion),
    card(
      "Misclassified samples",
      wrong.length
        ? pagedTable("Mistakes", columnsOf(named, given, link), wrong, 6)
        : hint("None."),
    ),
  );
}

/** `samples` are { id, reference, value, verdict }. `link(id)` leads to one, if it can be shown. */
export function scoreCards(target, scores, samples, link) {
  const answered = samples.filter((one) => one.value !== null);
  if (!answered.length) return null;
  return "accuracy" in scores
    ? classCards(scores, answered, link)
    : amountCards(withUnit(target, scores.unit), answered, link);
}
