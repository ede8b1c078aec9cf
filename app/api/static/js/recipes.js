// Choosing a recipe, and putting a fitted one into words.

import { h, newId } from "./dom.js";
import { count, percent, span } from "./format.js";
import { field, stack } from "./parts.js";

const PRESETS = [
  ["Auto", "Recommended. Tries many methods and combines the best.", "auto"],
  ["Classic kNN", "The three nearest samples, after min-max scaling.", "{}"],
  ["PLS", "Components chosen by cross-validation.", '{"normalise": "none", "learner": "pls"}'],
  ["Genetic selection", "kNN on the few channels or columns that matter.", '{"select": "genetic"}'],
  ["Custom", "A recipe in JSON, or a list of them to compare.", null],
];

export function recipePicker() {
  const name = newId();
  const example = '[\n  {"preprocess": ["snv"], "k": "auto"},\n  {"learner": "pls"}\n]';
  const text = h("textarea", { rows: 6, spellcheck: "false" }, example);
  const custom = field("Recipe as JSON", text, "The API reference lists every field.");
  custom.hidden = true;
  let chosen = PRESETS[0][2];
  const choices = PRESETS.map(([title, help, recipe]) => {
    const onchange = () => {
      chosen = recipe;
      custom.hidden = recipe !== null;
    };
    const radio = h("input", { type: "radio", name, checked: recipe === chosen, onchange });
    return h("label", { class: "choice" }, radio, title, h("span", { class: "hint" }, help));
  });
  function value(hasSpectra) {
    // Columns in different units need the default scaling; the channels of a spectrum do not.
    if (chosen !== null) return hasSpectra ? chosen : chosen.replace('"normalise": "none", ', "");
    try {
      return JSON.stringify(JSON.parse(text.value));
    } catch (error) {
      throw new Error(`The recipe is not valid JSON: ${error.message}`);
    }
  }
  const group = h(
    "fieldset",
    {},
    h("legend", {}, "Recipe"),
    h("div", { class: "choices" }, choices),
  );
  return { element: stack(group, custom), value };
}

const NAMES = {
  snv: "SNV",
  msc: "MSC",
  baseline: "baseline removal",
  minmax: "min-max",
  zscore: "z-score",
  manual: "manual selection",
  genetic: "genetic selection",
  knn: "kNN",
  pls: "PLS",
  pca: "PCA",
  local_pls: "local PLS",
  neural_net: "neural network",
};

const nameOf = (kind) => NAMES[kind] ?? kind.replaceAll("_", " ");

function describeStep(step) {
  if (step.kind === "crop") return `crop ${step.ranges.map((ends) => span(ends)).join(", ")}`;
  if (step.kind !== "savgol") return nameOf(step.kind);
  const order = [
    "smoothing",
    "1st derivative",
    "2nd derivative",
    "3rd derivative",
    "4th derivative",
  ];
  return `${order[step.derivative]} (window ${step.window})`;
}

function describeLearner({ learner, k, distance, attribute_weights: weights }) {
  const details = [
    ["knn", "local_pls"].includes(learner.kind) && [k && `k\u00a0=\u00a0${k}`, distance],
    Number.isInteger(learner.components) && count(learner.components, "component"),
    learner.hidden && count(learner.hidden, "unit"),
    learner.kernel,
    weights === "learned" && "learned weights",
  ];
  const listed = details.flat().filter(Boolean).join(", ");
  return nameOf(learner.kind) + (listed && ` (${listed})`);
}

/** One line, in the order in which the parts are applied. */
function describeRecipe(recipe) {
  if (recipe.kind === "auto") return "auto";
  const steps = recipe.preprocess.map(describeStep);
  if (recipe.learner.kind === "ensemble") {
    return [...steps, `ensemble of ${recipe.learner.members.length}`].join(" → ");
  }
  const { normalise, select, project, transform } = recipe;
  steps.push(...[normalise, select].filter((p) => p.kind !== "none").map((p) => nameOf(p.kind)));
  if (project.kind !== "none") steps.push(`${project.components} ${nameOf(project.kind)} scores`);
  steps.push(
    describeLearner(recipe) + (transform === "none" ? "" : ` on ${transform} of the target`),
  );
  return steps.join(" → ");
}

/** The same, with a line for each member of an ensemble. */
export function recipeOutline(recipe) {
  const { members, weights } = recipe.learner;
  if (!members) return describeRecipe(recipe);
  const total = weights?.reduce((a, b) => a + b);
  const share = (place) => weights && ` · ${percent(weights[place] / total)}`;
  const items = members.map((member, place) => h("li", {}, recipeOutline(member), share(place)));
  return [describeRecipe(recipe), h("ol", {}, items)];
}
