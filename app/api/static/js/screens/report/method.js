// How a target is predicted, and what else was tried.

import { count, featureName, given, limitsText, listSome, number } from "../../parts/format.js";
import { percent, span, time, whole } from "../../parts/format.js";
import { badge, card, hint, mainAndAside, terms } from "../../parts/layout.js";
import { recipeOutline } from "../../parts/recipes.js";
import { numeric, prose, table } from "../../parts/table.js";
import { isLibrary } from "./kinds.js";
import { describeValidation } from "./validation.js";

const MOST_NAMES = 40;
const MOST_CLASSES = 12;
const KINDS = { date: "a date", nominal: "a category", ordinal: "an ordered category" };
const CHOSEN_BY = {
  user: "Whoever fitted it",
  comparison: "A comparison of several recipes",
  auto: "An automatic search",
};

function describeSelected({ selected, n_features: total }) {
  const names = selected.length > MOST_NAMES ? "" : `: ${selected.map(featureName).join(", ")}`;
  return `${selected.length} of ${count(total, "feature")}${names}`;
}

function methodCard(report) {
  const { recipe, selected, identification } = report;
  const isSearched = identification?.predicts;
  const facts = terms("facts", {
    Recipe: isSearched ? "The best hit of a search in the library" : recipeOutline(recipe),
    "Chosen by": isSearched ? null : CHOSEN_BY[report.chosen_by],
    Selected: selected && describeSelected(report),
    Validation:
      report.validation && !isLibrary(report) ? describeValidation(report).join(" ") : null,
    Bounds: report.bounds && limitsText(report.bounds),
    Seed: report.procedure.seed,
  });
  return card("Method", facts);
}

function samplesCard(report) {
  const { spectrum, columns, classes, group, join, created } = report;
  const named = columns.map(({ name, kind }) => (KINDS[kind] ? `${name} (${KINDS[kind]})` : name));
  const facts = terms("facts", {
    Samples: whole(report.n_samples),
    Classes: classes && listSome(classes.map(given), MOST_CLASSES),
    Spectrum: spectrum && `${count(spectrum.channels, "channel")}, ${span(spectrum.range)}`,
    "A scan must cover": spectrum && span(spectrum.needed_range),
    Columns: listSome(named, MOST_NAMES) || null,
    Group: group,
    "Joined on": join && `The sheet's column “${join.column}”`,
    Made: time(created),
  });
  return card("Fitted on", facts);
}

function candidatesCard({ candidates, task, recipe }) {
  if (candidates.length < 2) return null;
  const kept = candidates.find((one) => JSON.stringify(one.recipe) === JSON.stringify(recipe));
  const statistics =
    task === "classification"
      ? [
          ["Accuracy", "accuracy", percent],
          ["Balanced accuracy", "balanced_accuracy", percent],
        ]
      : [
          ["Typical error", "rmse", number],
          ["Largest error", "max_error", number],
          ["R²", "r2", number],
        ];
  const columns = [
    prose("Recipe", (one) => [one === kept && [badge("Kept"), " "], recipeOutline(one.recipe)]),
    ...statistics.map(([title, key, format]) =>
      numeric(title, (one) => format(one.validation?.[key])),
    ),
    numeric("Features", (one) => one.n_selected),
  ];
  const note =
    "Scored on the same folds. The best of many looks better than it is: go by the error under “Summary”.";
  return card("Recipes tried", table("Recipes compared", columns, candidates), hint(note));
}

export function methodView(report) {
  return [mainAndAside(methodCard(report), samplesCard(report)), candidatesCard(report)];
}
