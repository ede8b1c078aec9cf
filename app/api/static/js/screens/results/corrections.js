// Changing one recorded result. Each dialog resolves to the service's reply, or to null.

import { field, numberField, select, suggestingField } from "../../parts/controls.js";
import { dialog, reasonField } from "../../parts/dialogs.js";
import { h } from "../../parts/dom.js";
import { given, time, withUnit } from "../../parts/format.js";
import { fields, hint } from "../../parts/layout.js";
import { notice, tell } from "../../parts/messages.js";
import { timeInput } from "../../parts/times.js";
import { inScreenWords } from "../../parts/words.js";
import { get, path } from "../../service/api.js";
import { change } from "../../service/changes.js";

/** The record belongs to the version in use, whichever is on screen. */
const inUse = ({ model }) => get(path`models/${model}`);

async function sendTelling(request, report) {
  const reply = await change(request, report);
  for (const { detail } of reply.warnings ?? []) tell(notice(inScreenWords(detail)));
  return reply;
}

const patch = ({ model }, { result }, json) =>
  sendTelling({ method: "PATCH", path: path`models/${model}/results/${result}`, json });

export function toggleVoid(report, result) {
  const reason = reasonField({ required: true });
  const words = result.void
    ? "It will count in the control charts again."
    : "It stays in the record, but counts in no chart.";
  return dialog({
    heading: result.void ? `Undo the void of ${result.id}` : `Void ${result.id}`,
    content: [h("p", {}, `Measured ${time(result.measured)}. ${words}`), reason.element],
    action: result.void ? "Undo the void" : "Void the result",
    isDanger: !result.void,
    submit: () => patch(report, result, { void: !result.void, reason: reason.value() }),
  });
}

export async function correctResult(report, result) {
  const own = result.instrument ?? "";
  const others = new Set([...Object.keys((await inUse(report)).instruments), own].filter(Boolean));
  const name = h("input", { value: result.id, required: true, autocomplete: "off" });
  const instrument = select([["", "The first"], ...others], own);
  const measured = timeInput(result.measured, { required: true });
  const reason = reasonField({ required: true });
  const isChecked = result.reference_history.some((one) => one.specimen);

  function submit() {
    const changes = {
      ...(name.value !== name.defaultValue && { id: name.value }),
      ...(instrument.value !== own && { instrument: instrument.value }),
      ...(measured.isChanged() && { measured: measured.value() }),
    };
    if (!Object.keys(changes).length) throw new Error("Nothing has been changed yet.");
    return patch(report, result, { ...changes, reason: reason.value() });
  }
  const content = [
    field("Name", name, isChecked && "Another name sets the laboratory's values aside."),
    field("Measured", measured.input),
    others.size > 0 && field("Instrument", instrument, "The value stays as it was answered."),
    reason.element,
  ];
  return dialog({
    heading: `Correct ${result.id}`,
    content,
    action: "Save the correction",
    submit,
  });
}

function referenceField([name, { unit, classes }], result, typed) {
  const sent = result.references[name];
  const placeholder = sent == null ? null : `Now ${given(sent)}`;
  if (!classes) {
    const take = (value) => typed.set(name, value);
    return numberField(withUnit(name, unit), null, take, { placeholder, inputmode: "decimal" });
  }
  const oninput = ({ target }) => typed.set(name, target.value.trim() || null);
  return suggestingField(name, classes.map(String), { placeholder, oninput }).element;
}

export async function typeReferences(shown, result) {
  const [report, typed] = [await inUse(shown), new Map()];
  async function submit() {
    const values = [...typed].filter(([, value]) => value != null);
    if (!values.length) throw new Error("Type a value first.");
    // The time and the instrument keep it from other results of that name.
    const { id, measured, instrument } = result;
    const json = {
      samples: [{ ...Object.fromEntries(values), id }],
      id: "id",
      since: measured,
      until: measured,
      instrument: instrument ?? "",
    };
    const route = path`models/${report.model}/references`;
    const reply = await sendTelling({ method: "POST", path: route, json }, report);
    if (!reply.matched) throw new Error("The value was not kept. Has the result been changed?");
    return reply;
  }
  const inputs = Object.entries(report.targets).map((one) => referenceField(one, result, typed));
  return dialog({
    heading: `Laboratory values of ${result.id}`,
    content: [
      hint(`Measured ${time(result.measured)}`),
      inputs.length > 1 ? fields(inputs) : inputs,
    ],
    action: "Save",
    submit,
  });
}
