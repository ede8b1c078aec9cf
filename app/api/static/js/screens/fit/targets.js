// Choosing what to predict: one column or several, each with its unit.

import { button, field, iconButton, options } from "../../parts/controls.js";
import { h, icon, show } from "../../parts/dom.js";

/** Only a quantity has these. */
export const LIMITS = ["allowed_error", "reference_error", "specification", "bounds"];

export const blankTarget = () => ({ name: "" });

/** A unit and limits belong to their column, so a target starts with none but its model's own. */
export function targetOf(name, report) {
  const earlier = Object.hasOwn(report?.targets ?? {}, name) ? report.targets[name] : {};
  const settings = ["task", "unit", ...LIMITS].map((key) => [key, earlier[key]]);
  return { name, ...Object.fromEntries(settings) };
}

export const namedTargets = ({ targets }) => targets.filter(({ name }) => name);

export function isQuantity({ task, columns }, target) {
  const stated = task || target.task;
  const { kindAsRead } = columns.find(({ name }) => name === target.name) ?? {};
  return stated ? stated === "regression" : kindAsRead === "continuous";
}

export const isSet = (value) => [value].flat().some((one) => one != null);

/** Entries for the option `columns`. */
export function targetOptions(choices) {
  function settingsOf(target) {
    const keys = ["unit", ...(isQuantity(choices, target) ? LIMITS : [])];
    return keys.map((key) => [key, target[key]]).filter(([, value]) => isSet(value));
  }
  return namedTargets(choices)
    .filter((target) => settingsOf(target).length)
    .map((target) => [target.name, Object.fromEntries(settingsOf(target))]);
}

/** The line for the target in one `place`. It outlives a change, so that its menu keeps the focus. */
function targetLine(choices, place, choose, remove) {
  const nth = (label) => (place ? `${label} ${place + 1}` : label);
  const menu = h("select", { onchange: () => choose(place, menu.value) });
  const oninput = () => (choices.targets[place].unit = unit.value.trim() || null);
  const unit = h("input", { maxlength: 40, oninput });
  const unitField = field(nth("Unit"), unit);
  const remover = iconButton("x", nth("Remove target"), () => remove(place));

  function draw() {
    const { columns, hasSpectra, targets } = choices;
    const target = targets[place];
    const isTaken = (name) => targets.some((other) => other !== target && other.name === name);
    const names = columns.map(({ name }) => name).filter((name) => !isTaken(name));
    // Spectra with no columns are a library, whose files are named by substance.
    const isByFile = hasSpectra && !columns.length;
    show(menu, options([["", isByFile ? "The files' names" : "Choose…"], ...names], target.name));
    menu.required = !isByFile;
    unit.value = target.unit ?? "";
    unit.placeholder = columns.find(({ name }) => name === target.name)?.unit ?? "";
    unitField.hidden = !target.unit && !isQuantity(choices, target);
    remover.hidden = targets.length < 2;
  }
  const element = h("div", { class: "target" }, field(nth("Target"), menu), unitField, remover);
  return { element, menu, draw };
}

/** `changed` is called when other columns are chosen. `draw` shows `choices` as they are now. */
export function targetPicker(choices, report, changed) {
  const list = h("div", { class: "stack targets" });
  let lines = [];
  function choose(place, name) {
    // The task was said of other columns.
    if (namedTargets(choices).length) choices.task = "";
    choices.targets[place] = targetOf(name, report);
    changed();
  }
  function resize(targets) {
    choices.targets = targets;
    changed();
    lines.at(-1).menu.focus();
  }
  const remove = (place) => resize(choices.targets.toSpliced(place, 1));
  const append = () => resize([...choices.targets, blankTarget()]);
  const add = button([icon("plus"), "Add a target"], append, { class: "plain" });

  function draw() {
    if (lines.length !== choices.targets.length) {
      lines = choices.targets.map((_, place) => targetLine(choices, place, choose, remove));
      show(
        list,
        lines.map(({ element }) => element),
      );
    }
    for (const line of lines) line.draw();
    add.hidden = choices.targets.length >= choices.columns.length;
  }
  return { element: list, add, draw };
}
