// How well a model predicted the samples that were held out from it.

import { getPart } from "../api.js";
import { chart, extent } from "../chart.js";
import { h } from "../dom.js";
import { count, given, number, percent } from "../format.js";
import { card, hint, later, pair, terms, withShare } from "../parts.js";
import { numeric, pagedTable, plain, scrolling, table } from "../table.js";

const MOST_DOTS = 2000;
const WORST_DOTS = 30;
const WORST_LISTED = 5;
const MOST_CLASSES = 40;

function describeScheme({ validation: { scheme, folds, n }, group }) {
  const unit = group ? "one group" : "one sample";
  const how = scheme === "leave_one_out" ? `leaving out ${unit} at a time` : `in ${folds} folds`;
  const whole = group ? `, with the groups of “${group}” kept whole` : "";
  return `Cross-validated on ${count(n, "sample")}, ${how}${whole}. Every choice was made again in each fold.`;
}

export function errorCard(report) {
  const { validation: v, task } = report;
  const heading = "Expected error on new samples";
  if (!v)
    return card(heading, h("p", {}, "This version was not validated, so its error is unknown."));
  const figures =
    task === "classification"
      ? {
          Accuracy: percent(v.accuracy),
          "Balanced accuracy": percent(v.balanced_accuracy),
          Classes: report.classes.length,
        }
      : {
          RMSE: number(v.rmse, 3),
          "R²": number(v.r2),
          Bias: number(v.bias, 2),
          "Largest error": number(v.max_error, 3),
        };
  return card(heading, terms("figures", figures), hint(describeScheme(report)));
}

function regressionCards({ target }, held) {
  const error = (one) => one.value - one.target;
  const ranked = held.toSorted((a, b) => Math.abs(error(b)) - Math.abs(error(a)));
  const crowded = held.length > MOST_DOTS;
  const references = held.map((one) => one.target);
  const x = extent(references);
  const plot = (label, yTitle, height) => {
    const dots = (crowded ? ranked.slice(0, WORST_DOTS) : held).map((one) => ({
      x: one.target,
      y: height(one),
      title: `${one.id}: reference ${given(one.target)}, predicted ${number(one.value)}`,
    }));
    const specks = crowded && { x: references, y: held.map(height) };
    const y = x.map((value) => height({ target: value, value }));
    const curves = [{ x, y, tone: "quiet", weight: "guide" }];
    const figure = chart({ label, xTitle: `Reference ${target}`, yTitle, dots, specks, curves });
    return card(
      label,
      figure,
      crowded && hint(`The ${WORST_DOTS} largest errors are the larger dots.`),
    );
  };
  const worst = ranked.slice(0, WORST_LISTED);
  const columns = [
    ...heldOutColumns(numeric, number),
    numeric("Error", (one) => number(error(one), 3)),
  ];
  return [
    pair(
      plot("Predicted against reference", `Predicted ${target}`, (one) => one.value),
      plot("Residuals", "Predicted − reference", error),
    ),
    card("Largest errors", table("The samples predicted worst", columns, worst)),
  ];
}

function heldOutColumns(column, format) {
  return [
    plain("Sample", (one) => one.id),
    column("Reference", (one) => given(one.target)),
    column("Predicted", (one) => format(one.value)),
  ];
}

function confusionMatrix({ labels, matrix }) {
  const rows = matrix.map((counts, row) => {
    const total = counts.reduce((a, b) => a + b) || 1;
    const cells = counts.map((n, column) => {
      const cell = h("td", { class: row === column ? "tone-main" : "tone-mark" }, n);
      return withShare(cell, n && 0.25 + (0.75 * n) / total);
    });
    return h("tr", {}, h("th", { scope: "row" }, given(labels[row])), cells);
  });
  const head = h(
    "tr",
    {},
    h("td"),
    labels.map((label) => h("th", { scope: "col" }, given(label))),
  );
  const grid = scrolling("Counts by class", h("thead", {}, head), h("tbody", {}, rows));
  const legend = hint("A row for each reference class, a column for each predicted one.");
  return card("Confusion matrix", h("div", { class: "confusion" }, grid), legend);
}

function classCards({ validation: { confusion } }, held) {
  const wrong = held.filter((one) => one.value !== one.target);
  const columns = heldOutColumns(plain, given);
  return pair(
    confusion.labels.length <= MOST_CLASSES && confusionMatrix(confusion),
    card(
      "Misclassified samples",
      wrong.length ? pagedTable("Mistakes", columns, wrong, 6) : hint("None."),
    ),
  );
}

export function validationCards(report) {
  if (!report.validation) return null;
  return later(async () => {
    const { predictions } = await getPart(report, "validation");
    const held = predictions.filter((one) => one.value !== null);
    const cards = report.task === "classification" ? classCards : regressionCards;
    return held.length > 0 && cards(report, held);
  });
}
