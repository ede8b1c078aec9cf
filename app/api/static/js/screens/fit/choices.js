// What has been chosen for a fit, as plain data, and the service's options that say so.

import { spectraOf } from "../../parts/known/preview.js";
import { columnOptions, columnsOf } from "./columns.js";
import { isLibrary } from "./library.js";
import { recipeOption, splitCrop } from "./recipe.js";
import { blankTarget, namedTargets, targetOf, targetOptions } from "./targets.js";

const NAMES_GROUPS = /^((sample|replicate)s?[\s_.-]*)?group([\s_.-]*(id|name|no|nr))?$/i;

/** The task that all of a model's targets share, if they do. */
function sharedTask({ targets }) {
  const tasks = new Set(Object.values(targets).map(({ task }) => task));
  return tasks.size === 1 ? [...tasks][0] : "";
}

/** Starts from the settings of `report`, if one is given. A group of null is yet to be chosen. */
export function firstChoices(report) {
  const { ranges = [], recipes = null } = report ? splitCrop(report.requested) : {};
  const { validation = "auto", seed = 0, amount = null, background = [] } = report?.procedure ?? {};
  return {
    targets: Object.keys(report?.targets ?? {}).map((name) => targetOf(name, report)),
    task: report ? sharedTask(report) : "",
    group: report ? (report.group ?? "") : null,
    columns: [],
    spectrumWeight: report?.spectrum?.weight,
    ownRecipes: recipes,
    preset: null,
    ranges,
    validation,
    seed,
    amount,
    background,
  };
}

export const groupsIn = ({ id_column: id, columns }) => [id ?? [], Object.keys(columns)].flat();

/** Keeps the choices that suit the samples of a `reading`. `naming` is a column to name them by. */
export function adapt(choices, reading, naming, report) {
  const { contents } = reading;
  const names = Object.keys(reading.columns);
  const hasSpectra = spectraOf(reading).length > 0;
  // A file that is mended and chosen again keeps the choices made for it.
  const earlier = hasSpectra === choices.hasSpectra ? choices.columns : [];
  const columns = columnsOf(reading, hasSpectra, report, earlier);
  Object.assign(choices, { hasSpectra, naming, columns });

  const kept = choices.targets.filter(({ name }) => names.includes(name));
  const isGroup = (name) => NAMES_GROUPS.test(name) && contents[name].n_distinct > 1;
  choices.suggestedGroup = names.length > 1 ? names.find(isGroup) : undefined;
  if (choices.group && !groupsIn(reading).includes(choices.group)) choices.group = null;
  if (!names.includes(choices.amount)) choices.amount = null;
  const free = names.filter((name) => name !== groupOf(choices));
  const guessed = free.length === 1 ? targetOf(free[0], report) : blankTarget();
  if (!kept.length && namedTargets(choices).length) choices.task = "";
  choices.targets = kept.length ? kept : [guessed];
}

const isTarget = (choices, name) => choices.targets.some((target) => target.name === name);

/** The group that was chosen, or else a column that is named as one. */
export function groupOf(choices) {
  const { group, suggestedGroup } = choices;
  return group ?? (isTarget(choices, suggestedGroup) ? "" : (suggestedGroup ?? ""));
}

/** The columns that have no other role, and so may be features. */
export function freeColumns(choices) {
  const taken = [groupOf(choices), choices.naming, isLibrary(choices) && choices.amount];
  return choices.columns.filter(({ name }) => !taken.includes(name) && !isTarget(choices, name));
}

export function optionsOf(choices) {
  const { task, naming, validation, seed, amount, background } = choices;
  const names = namedTargets(choices).map(({ name }) => name);
  const { settings, ignore, isSpectrumAlone } = columnOptions(choices, freeColumns(choices));
  const described = [...targetOptions(choices), ...settings];
  return {
    target: names.length > 1 ? names : names[0],
    // A column that names the samples is their id, unless it is what is to be predicted.
    id: isTarget(choices, naming) ? undefined : naming,
    task: task || undefined,
    group: groupOf(choices) || null,
    columns: described.length ? Object.fromEntries(described) : null,
    ignore,
    recipe: recipeOption(choices, isSpectrumAlone),
    validation,
    seed,
    ...(isLibrary(choices) ? { amount, background } : { amount: null, background: [] }),
  };
}
