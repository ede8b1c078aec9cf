// A form for typing in one sample.

import { h, newId } from "../dom.js";
import { count } from "../format.js";
import { actions, field, fields, form, hint, options, select } from "../parts.js";

/** Anything but a plain number is sent as text, so that the service says what is wrong with it. */
function asNumber(text) {
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && isFinite(text) ? Number(text) : text;
}

function columnField({ name, kind, levels }) {
  const suggestions = kind === "nominal" && h("datalist", { id: newId() }, options(levels));
  const control =
    kind === "ordinal"
      ? select([["", ""], ...levels])
      : h("input", { list: suggestions?.id, autocomplete: "off" });
  const element = field(name, control);
  if (suggestions) element.append(suggestions);
  function value() {
    const text = control.value.trim();
    if (!text) return null;
    return kind === "continuous" ? asNumber(text) : text;
  }
  return { name, element, value };
}

function spectrumField({ channels }) {
  const control = h("textarea", { rows: 2, required: true });
  const element = field(
    "spectrum",
    control,
    `${count(channels, "value")}, as pasted from a spreadsheet.`,
  );
  const value = () =>
    control.value
      .trim()
      .split(/[,;]?\s+|;/)
      .map(asNumber);
  return { name: "spectrum", element, value };
}

export function typedForm({ columns, spectrum }, submit) {
  const inputs = [...columns.map(columnField), ...(spectrum ? [spectrumField(spectrum)] : [])];
  const sample = () => Object.fromEntries(inputs.map(({ name, value }) => [name, value()]));
  return form(
    () => submit(sample()),
    h("h3", {}, "Or type one in"),
    fields(inputs.map(({ element }) => element)),
    actions(h("button", { class: "primary" }, "Predict"), hint("Leave empty what is unknown.")),
  );
}
