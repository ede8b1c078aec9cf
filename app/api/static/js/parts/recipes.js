// Putting a recipe into words.

import { h } from "./dom.js";
import { count, percent, span } from "./format.js";

const NAMES = {
  snv: "SNV",
  msc: "MSC",
  baseline: "baseline removal",
  minmax: "min-max scaling",
  zscore: "autoscaling",
  relevance: "scaling by relevance",
  unit_norm: "unit length",
  manual: "manual selection",
  genetic: "genetic selection",
  knn: "kNN",
  pls: "PLS",
  pca: "PCA",
  local_pls: "local PLS",
  neural_net: "neural network",
  euclidean: "Euclidean",
  manhattan: "Manhattan",
  rbf: "Gaussian",
  matern: "Matérn",
  sqrt: "the square root",
  log: "the logarithm",
};

const nameOf = (kind) => NAMES[kind] ?? kind.replaceAll("_", " ");

function describeStep(step) {
  if (step.kind === "crop") return `crop ${step.ranges.map((ends) => span(ends)).join(", ")}`;
  if (step.kind === "msc" && step.order) return `extended MSC (order ${step.order})`;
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
    ["knn", "local_pls"].includes(learner.kind) && [
      Number.isInteger(k) && `k\u00a0=\u00a0${k}`,
      nameOf(distance),
    ],
    Number.isInteger(learner.components) && count(learner.components, "component"),
    learner.hidden && count(learner.hidden, "unit"),
    learner.kernel && nameOf(learner.kernel),
    weights === "learned" && "learned weights",
  ];
  const listed = details.flat().filter(Boolean).join(", ");
  return nameOf(learner.kind) + (listed && ` (${listed})`);
}

/** One line, in the order in which the parts are applied. */
export function describeRecipe(recipe) {
  const steps = (recipe.preprocess ?? []).map(describeStep);
  if (recipe.kind === "auto") return [...steps, "a search for the best method"].join(" → ");
  if (recipe.learner.kind === "ensemble") {
    return [...steps, `ensemble of ${recipe.learner.members.length}`].join(" → ");
  }
  const { normalise, select, project, transform } = recipe;
  steps.push(...[normalise, select].filter((p) => p.kind !== "none").map((p) => nameOf(p.kind)));
  if (project.kind !== "none") steps.push(`${project.components} ${nameOf(project.kind)} scores`);
  steps.push(
    describeLearner(recipe) +
      (transform === "none" ? "" : ` on ${nameOf(transform)} of the target`),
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
