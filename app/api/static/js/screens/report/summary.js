// The answer of a report: the error to expect, and whether it is small enough.
// Here and in the files beside it, a `report` is the model's with the fields of one target.

import { h } from "../../parts/dom.js";
import { count, given, number, percent, score, time, whole, withUnit } from "../../parts/format.js";
import { badge, card, cardWithTools, explained, hint, stack } from "../../parts/layout.js";
import { terms, withShare } from "../../parts/layout.js";
import { notice, notices } from "../../parts/messages.js";
import { describeRecipe } from "../../parts/recipes.js";
import { errorFigures } from "../../parts/scores.js";
import { named, numeric, pagedTable, plain, table } from "../../parts/table.js";
import { inScreenWords } from "../../parts/words.js";
import { importanceCard, spectraCard } from "./features.js";
import { agreement, describeValidation, isHeldOut, isLibrary, isOneClass } from "./validation.js";

const HEADING = "Expected error on new samples";
const ROWS_A_PAGE = 200;

const inUnit = (text, unit) => (unit ? `${text}\u00a0${unit}` : text);

/** Figures, of which the first is the answer and the largest. */
const headline = (figures) => h("div", { class: "headline" }, terms("figures", figures));

function libraryCard({ classes, identification: { first, n_trials: trials } }) {
  const figures = {
    "Right name first": first === null ? null : percent(first),
    Substances: whole(classes.length),
  };
  const basis =
    first === null
      ? "It holds too few repeat spectra to tell how often it is right."
      : `In ${count(trials, "trial")} on repeat spectra.`;
  return card("A library of substances", headline(figures), hint(basis));
}

function oneClassCard({ classes: [name], n_samples: total }) {
  const basis = `It tells whether a sample is like the known ones of “${given(name)}”. How often it rejects a stranger is unknown until you try some.`;
  return card("A model of one class", headline({ "Known samples": whole(total) }), hint(basis));
}

/** The model's error beside that of the usual methods, which were tried on the same folds. */
function peers({ validation, tuned_pls: pls, classic_knn: knn }) {
  const isClass = "accuracy" in validation;
  const errorOf = (one) => (isClass ? 1 - one.accuracy : one.rmse);
  const all = Object.entries({ "This model": validation, "Tuned PLS": pls, "Classic kNN": knn });
  const known = all.filter(([, one]) => (one?.accuracy ?? one?.rmse) != null);
  const largest = Math.max(...known.map(([, one]) => errorOf(one))) || 1;
  const rows = known.map(([name, one]) => [
    h("span", {}, name),
    withShare(h("span", { class: "bar" }), errorOf(one) / largest),
    h(
      "span",
      { class: "numeric" },
      isClass ? `${percent(errorOf(one))} wrong` : number(one.rmse, 3),
    ),
  ]);
  const group = { class: "shares peers", role: "group", "aria-label": "Errors on the same folds" };
  return known.length > 1 && h("div", group, rows);
}

function errorCard(report) {
  const { validation, unit } = report;
  if (isLibrary(report)) return libraryCard(report);
  if (isOneClass(report)) return oneClassCard(report);
  if (!validation) {
    const advice = "This version was not validated. Choose “Fit again” to learn its error.";
    return card(HEADING, headline({ Error: "Unknown" }), hint(advice));
  }
  const figures = { ...errorFigures(validation), Classes: report.classes?.length };
  if (figures.RMSE && unit) figures.RMSE = [figures.RMSE, " ", h("span", { class: "unit" }, unit)];
  const meaning = report.classes
    ? "The balanced accuracy is the mean of the classes' own accuracies, so rare ones count fully."
    : "The RMSE is the root mean square error: about two answers in three are closer than it.";
  const method = terms("facts", { Method: describeRecipe(report.recipe) });
  const [line, ...rest] = describeValidation(report);
  return card(
    HEADING,
    headline(figures),
    peers(report) || method,
    explained(line, ...rest, meaning),
  );
}

/** The summary is the service's verdict, so the badge goes by its words and cannot contradict it. */
function verdict({ summary }) {
  if (/^The model serves its purpose/.test(summary)) return badge("Good enough", "good");
  if (/^The model (does not serve|serves no)/.test(summary)) return badge("Not good enough", "bad");
  return badge("Not judged", "quiet");
}

function fitnessCard({ fitness, unit, allowed_error: allowed, reference_error: laboratory }) {
  if (!fitness) return null;
  const none = (words) => h("span", { class: "none" }, words);
  const amount = (value) => value != null && inUnit(number(value, 3), unit);
  const figures = terms("figures", {
    "Allowed error": allowed ? inUnit(`±${given(allowed)}`, unit) : none("Not stated"),
    "Answers within it": allowed ? percent(fitness.usable, 0) : none("–"),
    RPD: number(fitness.rpd, 3),
    "Laboratory's error": amount(laboratory) || none("Not stated"),
    "Model's own error": amount(fitness.own_error) || none("–"),
    "Detection limit": amount(fitness.detection_limit) || none("Not found"),
  });
  const summary = h("p", {}, inScreenWords(fitness.summary));
  return cardWithTools("Fitness for purpose", verdict(fitness), summary, figures);
}

/** How often each class was told rightly, the hardest first; or else just their names. */
function classesCard(report) {
  if (!report.classes || isOneClass(report)) return null;
  const { labels, matrix } = (isHeldOut(report) && report.validation.confusion) || {};
  const rows = (labels ?? report.classes).map((name, place) => {
    const total = matrix?.[place].reduce((a, b) => a + b);
    return { name, total, share: total ? matrix[place][place] / total : null };
  });
  rows.sort((a, b) => (a.share ?? 2) - (b.share ?? 2));
  const columns = [
    named("Name", ({ name }) => given(name)),
    matrix && [
      numeric("Samples", ({ total }) => whole(total)),
      numeric("Right", ({ share }) => percent(share)),
    ],
  ];
  const heading = isLibrary(report) ? "Substances" : "Classes";
  return card(
    heading,
    h("div", { class: "rest" }, pagedTable(heading, columns, rows, ROWS_A_PAGE)),
  );
}

function adjustmentNotice({ instrument, bias, n_samples: total, since }, { unit }) {
  const change = `${bias > 0 ? "lowered" : "raised"} by ${inUnit(number(Math.abs(bias), 3), unit)}`;
  const basis = `the bias found in ${count(total, "sample")} since ${time(since)}`;
  return notice(`Answers${instrument ? ` on ${instrument}` : ""} are ${change}, ${basis}.`, "info");
}

export function summaryView(report) {
  const { warnings, skipped, adjustments, target, spectrum } = report;
  const adjusted = adjustments.filter((one) => one.target === target);
  // A library's own card says what its warning would.
  const told = warnings.filter(({ code }) => !(code === "library" && isLibrary(report)));
  const remarks = stack(
    told.length + skipped.length > 0 && notices(told, skipped),
    adjusted.map((one) => adjustmentNotice(one, report)),
  );
  remarks.classList.add("remarks");
  const picture = isHeldOut(report) ? agreement : spectrum ? spectraCard : importanceCard;
  return h(
    "div",
    { class: "summary fills" },
    h("div", { class: "findings" }, errorCard(report), fitnessCard(report), classesCard(report)),
    stack(remarks, picture(report)),
  );
}

export function targetsView(reports) {
  const columns = [
    named("Target", ({ target, unit }) => withUnit(target, unit)),
    numeric("Samples", (one) => whole(one.n_samples)),
    numeric("Expected error", (one) => score(one.validation)),
    reports.some((one) => one.tuned_pls) &&
      numeric("Tuned PLS", (one) => one.tuned_pls && score(one.tuned_pls)),
    numeric("R²", (one) => number(one.validation?.r2)),
    numeric("RPD", (one) => number(one.fitness?.rpd, 3)),
    numeric("Allowed error", (one) => given(one.allowed_error)),
    plain("For its purpose", (one) => one.fitness && verdict(one.fitness)),
  ];
  return card("Targets", table("Each target's error", columns, reports));
}
