// What differs between the version in use and another.

import { describeEdit } from "../../parts/change.js";
import { button } from "../../parts/controls.js";
import { dialog } from "../../parts/dialogs.js";
import { h, icon } from "../../parts/dom.js";
import { count, limitsText, listSome, number, whole } from "../../parts/format.js";
import { hint, spread, terms } from "../../parts/layout.js";
import { notices } from "../../parts/messages.js";
import { describeRecipe, recipeOutline } from "../../parts/recipes.js";
import { headingOf } from "../../parts/words.js";

function warningHeadings(warnings) {
  const headings = [...new Set(warnings.map(({ code }) => headingOf(code)))];
  return headings.map((words) => h("div", { class: "warning" }, icon("triangle-alert"), words));
}

const BRIEFLY = { names: 4, edits: 2, recipes: 1, recipe: describeRecipe, warn: warningHeadings };
const IN_FULL = {
  names: 1000,
  edits: 1000,
  recipes: Infinity,
  recipe: recipeOutline,
  warn: notices,
};

// An ensemble's weights are scaled again in each version, which changes their last digit.
const rounded = (_, value) => (typeof value === "number" ? value.toPrecision(12) : value);
const isSame = (a, b) => JSON.stringify(a, rounded) === JSON.stringify(b, rounded);

const SETTINGS = {
  "allowed error": (own) => own.allowed_error,
  "laboratory's error": (own) => own.reference_error,
  specification: (own) => own.specification && limitsText(own.specification),
  bounds: (own) => own.bounds && limitsText(own.bounds),
};

/** The first `most` of some things, each on its line. */
function lines(items, most, total = items.length) {
  const shown = items.slice(0, most).map((item) => h("div", {}, item));
  const rest = total - shown.length;
  return shown.length ? [shown, rest > 0 && hint(`and ${whole(rest)} more`)] : null;
}

const samples = (ids, most) =>
  ids.length ? `${count(ids.length, "sample")}: ${listSome(ids, most)}` : null;

function editedSamples({ differences, edits }, most) {
  const bySample = [...Map.groupBy(edits, ({ id }) => id)].map(([id, own]) => {
    const values = own.map(({ column, a, b }) => describeEdit(column, a, b));
    return `${id}: ${values.join(", ")}`;
  });
  return lines(bySample, most, differences.edited.length);
}

function recipes([a, b], shared, { recipes: most, names, recipe: describe }) {
  const both = (name) => [a, b].map(({ targets }) => targets[name].recipe);
  const changed = shared.filter((name) => !isSame(...both(name)));
  // Targets that changed alike share a line.
  const groups = Map.groupBy(changed, (name) => h("p", {}, both(name).map(describe)).textContent);
  const items = [...groups.values()].map((group) => {
    const whose = group.length < shared.length && h("strong", {}, `${listSome(group, names)}: `);
    const [old, other] = both(group[0]).map(describe);
    const before = old === other ? "with other settings" : ["in place of ", old];
    return [whose, other, " ", h("span", { class: "before" }, before)];
  });
  return lines(items, most);
}

function settings([a, b], shared) {
  return shared.flatMap((name) =>
    Object.entries(SETTINGS)
      .map(([setting, read]) => [setting, read(a.targets[name]), read(b.targets[name])])
      .filter(([, old, value]) => old !== value)
      .map((edit) => `${name}: ${describeEdit(...edit)}`),
  );
}

function instruments([{ instruments: old }, { instruments: other }]) {
  const names = Object.keys({ ...old, ...other }).filter((name) => !isSame(old[name], other[name]));
  const what = (name) => (!old[name] ? "added" : other[name] ? "corrected anew" : "removed");
  return names.map((name) => `${name} is ${what(name)}`);
}

function biases(reports) {
  const whose = ({ target, instrument }) => (instrument ? `${target} on ${instrument}` : target);
  const [old, other] = reports.map(
    ({ adjustments }) => new Map(adjustments.map((one) => [whose(one), number(one.bias, 3)])),
  );
  return [...new Set([...old.keys(), ...other.keys()])]
    .filter((name) => old.get(name) !== other.get(name))
    .map((name) => `${name}: ${other.get(name) ?? "none"} in place of ${old.get(name) ?? "none"}`);
}

/** A library's warning only says what it is, with figures that differ in each version. */
const newWarnings = ([a, b]) =>
  b.warnings.filter((one) => one.code !== "library" && !a.warnings.some((old) => isSame(old, one)));

function facts(found, reports, detail) {
  const { added, retired } = found.differences;
  const [isEarlier, shared] = [found.b.version < found.a.version, Object.keys(found.targets)];
  const warnings = newWarnings(reports);
  return terms("facts", {
    [isEarlier ? "Brought back" : "Added"]: samples(added, detail.names),
    [isEarlier ? "Left out" : "Retired"]: samples(retired, detail.names),
    Edited: editedSamples(found, detail.edits),
    Recipe: recipes(reports, shared, detail),
    Limits: lines(settings(reports, shared), detail.edits),
    Instruments: lines(instruments(reports), detail.edits),
    "Bias taken off": lines(biases(reports), detail.edits),
    "New warnings": warnings.length ? detail.warn(warnings) : null,
  });
}

/** `reports` are those of the two versions that were compared. */
export function differencesOf(found, reports) {
  const [brief, full] = [BRIEFLY, IN_FULL].map((detail) => facts(found, reports, detail));
  const heading = `What differs in version ${found.b.version}`;
  const showAll = () => dialog({ heading, content: full, isWide: true });
  const isShortened = brief.textContent !== full.textContent;
  const none = hint("The samples, the recipe and the limits are the same.");
  full.classList.add("differences");
  return h(
    "div",
    { class: "differences", role: "group", "aria-label": "What differs" },
    spread(h("h3", {}, heading), isShortened && button("Show all", showAll, { class: "plain" })),
    brief.children.length ? brief : none,
  );
}
