// A form for typing in one sample.

import { field, form, numberField, select, suggestingField } from "../../parts/controls.js";
import { h } from "../../parts/dom.js";
import { compareNames, count } from "../../parts/format.js";
import { actions, card, fields, hint, screenOnly } from "../../parts/layout.js";
import { readNumbers } from "../../parts/numbers.js";

function columnField({ name, kind, levels }, sample) {
  const take = (value) => sample.set(name, value);
  const oninput = ({ target }) => take(target.value.trim() || null);
  take(null);
  if (kind === "continuous") return numberField(name, null, take);
  if (kind === "nominal")
    return suggestingField(name, levels.toSorted(compareNames), { oninput }).element;
  return field(
    name,
    kind === "date"
      ? h("input", { type: "date", oninput })
      : select(["", ...levels], "", { oninput }),
  );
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
    columns.map((column) => columnField(column, sample)),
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
