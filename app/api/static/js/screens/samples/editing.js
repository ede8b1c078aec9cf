// Correcting a training sample's reference values, group and notes.

import { field, numberField, suggestingField } from "../../parts/controls.js";
import { h } from "../../parts/dom.js";
import { count, withUnit } from "../../parts/format.js";
import { proposeVersion } from "../../parts/known/proposal.js";
import { fields, folded, hint } from "../../parts/layout.js";
import { readNumber } from "../../parts/numbers.js";
import { path } from "../../service/api.js";
import { samplesNamed } from "../../service/samples.js";

const MOST_UNFOLDED = 6;

/** `held` are the replicates' values. `take` is given the new one, or undefined if it is the old. */
function valueField({ label, held, isNumber, classes }, take) {
  const differ = new Set(held).size > 1;
  const value = differ ? null : held[0];
  const placeholder = differ && "They differ";
  // A field that starts empty as the replicates differ must not wipe them when it is left so.
  const note = (typed) => take(typed === value ? undefined : typed);
  if (isNumber) return numberField(label, value, note, { placeholder });
  function oninput({ target }) {
    const text = target.value.trim();
    const known = [value, ...(classes ?? [])].find((one) => one != null && String(one) === text);
    const isClassNumber = typeof classes?.[0] === "number" && !Number.isNaN(readNumber(text));
    note(known ?? (isClassNumber ? readNumber(text) : text || null));
  }
  const attributes = { value: String(value ?? ""), placeholder, oninput };
  if (classes) return suggestingField(label, classes.map(String), attributes).element;
  return field(label, h("input", { autocomplete: "off", ...attributes }));
}

/** `landing` is { tab, query }: the screen to show afterwards. */
export async function offerEdit(report, id, inputs, landing) {
  const { model, targets, group, procedure } = report;
  const { total, samples } = await samplesNamed(report, id);
  const edits = new Map();
  const take = (name) => (typed) =>
    typed === undefined ? edits.delete(name) : edits.set(name, typed);

  const references = Object.entries(targets).map(([name, { unit, classes }]) => {
    const held = samples.map((one) => one.targets[name]);
    return valueField(
      { label: withUnit(name, unit), held, classes, isNumber: !classes },
      take(name),
    );
  });
  const fixed = [report.id_column, ...report.columns.map(({ name }) => name)];
  const names = Object.keys(samples[0].columns).filter((name) => !fixed.includes(name));
  function noteField(name) {
    const held = samples.map((one) => one.columns[name]);
    const isNumber = name === procedure.amount || held.some((one) => typeof one === "number");
    return valueField(
      { label: name === group ? `Group (${name})` : name, held, isNumber },
      take(name),
    );
  }
  const notes = names.filter((name) => name !== group).map(noteField);
  const areFolded = notes.length > MOST_UNFOLDED;

  function build() {
    if (!edits.size) throw new Error("No value has been changed.");
    const json = { values: Object.fromEntries(edits) };
    return { method: "PATCH", path: path`models/${model}/samples/${id}`, json };
  }
  return proposeVersion(report, inputs, {
    heading: `Edit ${id}`,
    content: [
      total > 1 && hint(`A new value goes to all ${count(total, "sample")} of this name.`),
      fields(references, names.includes(group) && noteField(group), !areFolded && notes),
      areFolded && folded("Notes", fields(notes)),
    ],
    action: "Save",
    build,
    ...landing,
  });
}
