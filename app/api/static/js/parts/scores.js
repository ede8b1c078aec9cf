// How well predictions match reference values: in validation, or on samples that came with them.
// Samples are { id, reference, value, verdict }. `link(id)` leads to one, if it can be shown.

import { chart } from "./chart.js";
import { extent } from "./chart/axes.js";
import { confusionCard } from "./confusion.js";
import { field, select } from "./controls.js";
import { h, show } from "./dom.js";
import { given, number, percent, predicted, withUnit } from "./format.js";
import { card, hint, pair, screenOnly, stack } from "./layout.js";
import { named, numeric, pagedTable, table } from "./table.js";

const errorOf = ({ value, reference }) => value - reference;

export const inUnit = (text, unit) => (unit ? `${text}\u00a0${unit}` : text);

/** The typical error, or the share of classes that are wrong; undefined if it is not known. */
export const errorSize = (scores) =>
  scores?.accuracy == null ? (scores?.rmse ?? undefined) : 1 - scores.accuracy;

export const errorText = (scores) =>
  scores?.accuracy == null ? number(scores?.rmse, 3) : `${percent(errorSize(scores))} wrong`;

/** A menu with its label beside it. `choose` is given the name of a target. */
export function targetMenu(label, names, choose) {
  const menu = select(names, names[0], { onchange: () => choose(menu.value) });
  return screenOnly(h("div", { class: "beside" }, field(label, menu)));
}

/** Shows `render(name)` for one target at a time, with a menu if there are several. */
export function perTarget(label, names, render) {
  if (names.length < 2) return names.map(render);
  const content = stack(render(names[0]));
  return [targetMenu(label, names, (name) => show(content, render(name))), content];
}

/** The figures by their names, the main one first. That one is given the `unit`. */
export function errorFigures(scores, unit) {
  if ("accuracy" in scores) {
    return {
      Accuracy: percent(scores.accuracy),
      "Balanced accuracy": percent(scores.balanced_accuracy),
    };
  }
  return {
    "Typical error (RMSE)": [
      number(scores.rmse, 3),
      unit && [" ", h("span", { class: "unit" }, unit)],
    ],
    "R²": number(scores.r2),
    Bias: number(scores.bias, 2),
    "Largest error": number(scores.max_error, 3),
  };
}

/** Plots `height(sample)` against the reference, with lines at no error and at the allowed one. */
function plotCard(label, yTitle, height, { target, unit, allowed_error: allowed }, samples, link) {
  const dots = samples.map((one) => ({
    x: one.reference,
    y: height(one),
    tone: one.verdict === "outlier" ? "bad" : "main",
    title: () => [one.id, `Reference ${given(one.reference)}, predicted ${number(one.value)}`],
    link: link && (() => link(one.id)),
  }));
  const x = extent(samples.map((one) => one.reference));
  const curves = (allowed ? [0, -allowed, allowed] : [0]).map((error) => ({
    x,
    y: x.map((reference) => height({ reference, value: reference + error })),
    tone: error ? "warn" : "quiet",
    weight: "guide",
  }));
  const legend = [
    allowed && ["Allowed error", "warn"],
    dots.some(({ tone }) => tone === "bad") && ["Outlier", "bad"],
  ].filter(Boolean);
  const xTitle = `Reference ${withUnit(target, unit)}`;
  return card(label, chart({ label, xTitle, yTitle, dots, curves, legend, height: 240 }));
}

/** `about` is { target, unit, allowed_error }. */
export function agreementCard(about, samples, link) {
  const yTitle = `Predicted ${withUnit(about.target, about.unit)}`;
  return plotCard("Predicted against reference", yTitle, (one) => one.value, about, samples, link);
}

export function residualsCard(about, samples, link) {
  const yTitle = withUnit("Predicted − reference", about.unit);
  return plotCard("Residuals", yTitle, errorOf, about, samples, link);
}

function columnsOf(kind, format, link) {
  return [
    named("Sample", ({ id }) => (link ? h("a", { href: link(id) }, id) : id)),
    kind("Reference", (one) => given(one.reference)),
    kind("Predicted", (one) => format(one.value)),
  ];
}

export function largestErrorsCard(samples, link, most) {
  const worst = samples.toSorted((a, b) => Math.abs(errorOf(b)) - Math.abs(errorOf(a)));
  // All have the decimals that suit the largest error, so that they line up.
  const format = (value) => predicted(value, [0, Math.abs(errorOf(worst[0]))]);
  const columns = [
    columnsOf(numeric, format, link),
    numeric("Error", (one) => format(errorOf(one))),
  ];
  const list = table("The samples predicted worst", columns, worst.slice(0, most));
  return card("Largest errors", list);
}

export function mistakesCard(samples, link, most) {
  const wrong = samples.filter((one) => one.value !== one.reference);
  const list = pagedTable("Mistakes", columnsOf(named, given, link), wrong, most);
  return card("Misclassified samples", wrong.length ? list : hint("Every sample was right."));
}

/** The plot or the matrix, beside the samples that were predicted worst. */
export function scoreCards(target, scores, samples, link) {
  const answered = samples.filter((one) => one.value !== null);
  if (!answered.length) return null;
  return "accuracy" in scores
    ? pair(confusionCard(scores.confusion), mistakesCard(answered, link, 5))
    : pair(
        agreementCard({ ...scores, target }, answered, link),
        largestErrorsCard(answered, link, 6),
      );
}
