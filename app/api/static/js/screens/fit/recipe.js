// Choosing a recipe.

import { field } from "../../parts/controls.js";
import { h, newId } from "../../parts/dom.js";
import { describeRecipe } from "../../parts/recipes.js";

const NAMED = { auto: { kind: "auto" }, knn: {} };
const QUICK_SEARCH = { kind: "auto", effort: "low" };

/** Each gives a recipe, knowing whether it is for a spectrum alone. */
const PRESETS = {
  Auto: ["Tries more methods, on tables too, and takes longer.", () => ({ kind: "auto" })],
  "Classic kNN": ["The three nearest samples, after min-max scaling.", () => ({})],
  // Columns in different units need the default scaling; the channels of a spectrum do not.
  PLS: [
    "Components chosen by cross-validation.",
    (alone) => ({ ...(alone && { normalise: "none" }), learner: "pls" }),
  ],
  "Genetic selection": [
    "kNN on the few channels or columns that matter.",
    () => ({ select: "genetic" }),
  ],
};

/** The ranges of the crop that every recipe starts with, and the recipes without it. */
export function splitCrop(recipes) {
  const [first, ...others] = recipes.map((recipe) => recipe.preprocess?.[0]);
  const isShared =
    first?.kind === "crop" &&
    others.every((step) => JSON.stringify(step) === JSON.stringify(first));
  if (!isShared) return { ranges: [], recipes };
  return {
    ranges: first.ranges,
    recipes: recipes.map((one) => ({ ...one, preprocess: one.preprocess.slice(1) })),
  };
}

function withCrop(recipe, ranges) {
  if (!ranges.length) return recipe;
  const own = typeof recipe === "string" ? NAMED[recipe] : recipe;
  return { ...own, preprocess: [{ kind: "crop", ranges }, ...(own.preprocess ?? [])] };
}

function readRecipes(json) {
  try {
    return [JSON.parse(json)].flat();
  } catch (error) {
    throw new Error(`The recipe is not valid JSON: ${error.message}`);
  }
}

/** With none, the service chooses by the kind and number of the samples. */
export function recipeOption({ json, preset, ownRecipes, hasSpectra, ranges }, isSpectrumAlone) {
  const crop = hasSpectra ? ranges : [];
  const named = preset && [PRESETS[preset][1](isSpectrumAlone)];
  const chosen = json ? readRecipes(json) : (named ?? ownRecipes);
  if (!chosen) return crop.length ? withCrop(QUICK_SEARCH, crop) : undefined;
  const recipes = chosen.map((recipe) => withCrop(recipe, crop));
  return recipes.length === 1 ? recipes[0] : recipes;
}

/** What is fitted unless a preset is chosen: its title, and a line on it. */
function usual({ ownRecipes }) {
  if (ownRecipes) return ["As before", ownRecipes.map(describeRecipe).join("; ")];
  return ["Standard", "Recommended. A quick search for spectra, and kNN for tables."];
}

function editor(draft) {
  const name = newId();
  function choice(preset, [title, help]) {
    const onchange = () => Object.assign(draft, { preset, json: "" });
    const checked = !draft.json && preset === draft.preset;
    const radio = h("input", { type: "radio", name, checked, onchange });
    return h("label", { class: "choice" }, radio, title, h("span", { class: "hint" }, help));
  }
  const presets = Object.entries(PRESETS).map(([title, [help]]) => choice(title, [title, help]));
  const group = { class: "stack presets", role: "radiogroup", "aria-label": "Recipe" };
  return h("div", group, choice(null, usual(draft)), presets);
}

export const recipeSetting = {
  title: "Recipe",
  summary: (choices) =>
    choices.json ? "From the curl panel" : (choices.preset ?? usual(choices)[0]),
  editor,
};

/** The curl panel's field for any other recipe. `draw` shows `choices` as they are now. */
export function recipeField(choices, changed) {
  function oninput() {
    choices.json = text.value.trim();
    changed();
  }
  const placeholder = '{"preprocess": ["snv"], "learner": "pls"}';
  const text = h("textarea", { rows: 3, spellcheck: "false", placeholder, oninput });
  function draw() {
    if (!choices.json && text.value.trim()) text.value = "";
  }
  const help = "Optional: one recipe, or a list to compare, in place of the one that is chosen.";
  return { element: field("Recipe as JSON", text, help), draw };
}
