// How well a model predicted the samples that were held out from it.

import { getPart } from "../api.js";
import { chart, extent } from "../chart.js";
import { h } from "../dom.js";
import { count, given, number, percent } from "../format.js";
import { card, hint, later, pair, terms, withShare } from "../parts.js";
import { pagedTable, plain, scrolling } from "../table.js";

const MOST_DOTS = 2000;
const WORST_DOTS = 200;
const MOST_CLASSES = 40;

function describeScheme({ validation: { scheme, folds, n }, group }) {
  const unit = group ? `one ${group}` : "one sample";
  const how = scheme === "leave_one_out" ? `leaving out ${unit} at a time` : `in ${folds} folds`;
  const whole = group && scheme !== "leave_one_out" ? `, never splitting a ${group}` : "";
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

/** The worst errors, and an even sample of the rest. */
function thinned(held) {
  if (held.length <= MOST_DOTS) return held;
  const ranked = held.toSorted(
    (a, b) => Math.abs(b.value - b.target) - Math.abs(a.value - a.target),
  );
  const stride = Math.ceil(held.length / (MOST_DOTS - WORST_DOTS));
  return ranked.filter((_, rank) => rank < WORST_DOTS || rank % stride === 0);
}

function regressionCards({ target }, held) {
  const shown = thinned(held);
  const x = extent(shown.map((one) => one.target));
  const plot = (label, yTitle, height) => {
    const dots = shown.map((one) => ({
      x: one.target,
      y: height(one),
      title: `${one.id}: reference ${given(one.target)}, predicted ${number(one.value)}`,
    }));
    const perfect = {
      x,
      y: x.map((v) => height({ target: v, value: v })),
      tone: "quiet",
      weight: "guide",
    };
    const note = `${shown.length} of ${count(held.length, "sample")}, the ${WORST_DOTS} worst among them.`;
    const figure = chart({ label, xTitle: `Reference ${target}`, yTitle, dots, curves: [perfect] });
    return card(label, figure, shown.length < held.length && hint(note));
  };
  return pair(
    plot("Predicted against reference", `Predicted ${target}`, (one) => one.value),
    plot("Residuals", "Predicted − reference", (one) => one.value - one.target),
  );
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
    h("th"),
    labels.map((label) => h("th", { scope: "col" }, given(label))),
  );
  const grid = scrolling("Counts by class", h("thead", {}, head), h("tbody", {}, rows));
  const legend = hint("A row for each reference class, a column for each predicted one.");
  return card("Confusion matrix", h("div", { class: "confusion" }, grid), legend);
}

function classCards({ validation: { confusion } }, held) {
  const wrong = held.filter((one) => one.value !== one.target);
  const columns = [
    plain("Sample", (one) => one.id),
    plain("Reference", (one) => given(one.target)),
    plain("Predicted", (one) => given(one.value)),
  ];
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
