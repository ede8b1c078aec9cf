// A form for typing in one sample.

import { field, form, numberField, select, suggestingField } from "../controls.js";
import { h } from "../dom.js";
import { compareNames, count } from "../format.js";
import { actions, card, fields, hint, screenOnly } from "../layout.js";
import { readNumbers } from "../numbers.js";

const MOST_HINTED = 6;

function featureField({ name, kind, levels }, sample) {
  const take = (value) => sample.set(name, value);
  const oninput = ({ target }) => take(target.value.trim() || null);
  take(null);
  if (kind === "continuous") return numberField(name, null, take);
  if (kind === "date") return field(name, h("input", { type: "date", oninput }));
  if (kind !== "nominal") return field(name, select(["", ...levels], "", { oninput }));
  // A category that the model has not seen may be typed too.
  const choices = levels.toSorted(compareNames);
  const placeholder = choices.slice(0, MOST_HINTED).join(" / ");
  return suggestingField(name, choices, { oninput, placeholder }).element;
}

function spectrumField({ channels }, sample) {
  function oninput({ target }) {
    sample.set("spectrum", readNumbers(target.value));
    target.setCustomValidity(sample.get("spectrum") ? "" : "Paste one row or column of numbers.");
  }
  const control = h("textarea", { rows: 2, required: true, oninput });
  return field("Spectrum", control, `${count(channels, "value")}, as pasted from a spreadsheet.`);
}

export function typedForm({ columns, spectrum, id_column: idColumn }, submit) {
  const sample = new Map();
  const name = h("input", { autocomplete: "off", placeholder: "Optional" });
  const inputs = [
    columns.map((column) => featureField(column, sample)),
    spectrum && spectrumField(spectrum, sample),
  ];
  const send = () =>
    submit({ [idColumn ?? "id"]: name.value.trim() || "typed", ...Object.fromEntries(sample) });
  const typed = form(
    send,
    fields(inputs, field("Sample name", name)),
    actions(h("button", { class: "primary" }, "Predict"), hint("Leave empty what is unknown.")),
  );
  const element = screenOnly(card("New sample", typed));
  element.classList.add("typed");
  return element;
}
