// The cards that say how good a model is: its error, its fitness for purpose and its classes.

import { h } from "../../parts/dom.js";
import { count, given, number, percent, whole } from "../../parts/format.js";
import { badge, card, cardWithTools, explained, hint } from "../../parts/layout.js";
import { terms, withShare } from "../../parts/layout.js";
import { describeRecipe } from "../../parts/recipes.js";
import { errorFigures, errorSize, errorText, inUnit } from "../../parts/scores.js";
import { named, numeric, pagedTable } from "../../parts/table.js";
import { inScreenWords } from "../../parts/words.js";
import { isHeldOut, isLibrary, isOneClass } from "./kinds.js";
import { describeValidation } from "./validation.js";

const HEADING = "Error on new samples";
const ROWS_A_PAGE = 200;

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
  const all = Object.entries({ "This model": validation, "Tuned PLS": pls, "Classic kNN": knn });
  const known = all.filter(([, one]) => errorSize(one) != null);
  const largest = Math.max(...known.map(([, one]) => errorSize(one))) || 1;
  const rows = known.map(([name, one]) => [
    h("span", {}, name),
    withShare(h("span", { class: "bar" }), errorSize(one) / largest),
    h("span", { class: "numeric" }, errorText(one)),
  ]);
  const group = { class: "shares peers", role: "group", "aria-label": "Errors on the same folds" };
  return known.length > 1 && h("div", group, rows);
}

export function errorCard(report) {
  const { validation, unit } = report;
  if (isLibrary(report)) return libraryCard(report);
  if (isOneClass(report)) return oneClassCard(report);
  if (!validation) {
    const advice = "This version was not validated. Choose “Fit again” to learn its error.";
    return card(HEADING, headline({ Error: "Unknown" }), hint(advice));
  }
  const figures = { ...errorFigures(validation, unit), Classes: report.classes?.length };
  const meaning = report.classes
    ? "The balanced accuracy is the mean of the classes' own accuracies, so rare ones count fully."
    : "The typical error is the root mean square of the errors: about two answers in three are closer than it.";
  const method = terms("facts", { Method: describeRecipe(report.recipe) });
  const [line, ...rest] = describeValidation(report);
  return card(
    HEADING,
    headline(figures),
    peers(report) || method,
    explained(line, ...rest, meaning),
  );
}

// The verdict rests on the size that holds 95% of the errors, which a report has only in its
// summary. So these go by its words: the other figures could contradict it.
const serves = (fitness) => /^The model serves its purpose/.test(fitness?.summary);
export const fails = (fitness) => /^The model (does not serve|serves no)/.test(fitness?.summary);

export function verdict(fitness) {
  if (serves(fitness)) return badge("Fit for purpose", "good");
  return fails(fitness) ? badge("Not fit for purpose", "bad") : badge("No limit stated", "quiet");
}

export function fitnessCard({
  fitness,
  unit,
  allowed_error: allowed,
  reference_error: laboratory,
}) {
  if (!fitness) return null;
  const none = (words) => h("span", { class: "none" }, words);
  const amount = (value) => value != null && inUnit(number(value, 3), unit);
  const figures = terms("figures", {
    "Allowed error": allowed ? inUnit(`±${given(allowed)}`, unit) : none("Not stated"),
    "Answers within it": allowed ? percent(fitness.usable, 0) : none("–"),
    RPD: number(fitness.rpd, 3),
    "Laboratory's error": amount(laboratory) || none("Not stated"),
    "Model's own error": amount(fitness.own_error) || none("–"),
    "Detection limit": amount(fitness.detection_limit) || none("Not estimated"),
  });
  const summary = h("p", {}, inScreenWords(fitness.summary));
  return cardWithTools("Fitness for purpose", verdict(fitness), summary, figures);
}

/** How often each class was told rightly, the hardest first; or else just their names. */
export function classesCard(report) {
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
      numeric("Accuracy", ({ share }) => percent(share)),
    ],
  ];
  const heading = isLibrary(report) ? "Substances" : "Classes";
  return card(
    heading,
    h("div", { class: "rest" }, pagedTable(heading, columns, rows, ROWS_A_PAGE)),
  );
}
