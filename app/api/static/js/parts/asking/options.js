// The drawer of options that every question about new samples has.

import { checkbox, field, instrumentField, options } from "../controls.js";
import { h, show } from "../dom.js";
import { drawer } from "../drawer.js";
import { time } from "../format.js";
import { readingOptions } from "../reading.js";
import { timeInput, ZONE } from "../times.js";

const COLUMNS_LIST = "columns-of-samples";

/** What a screen's fields are made from. While it stays the same, a new version keeps them. */
export function fieldsOf({ targets, columns, instruments, spectrum }) {
  const aims = Object.entries(targets).map(([name, one]) => [
    name,
    one.unit,
    one.classes,
    one.specification,
  ]);
  const inputs = columns.map(({ name, kind, levels }) => [name, kind, levels]);
  return JSON.stringify([aims, inputs, Object.keys(instruments), spectrum?.needed_range]);
}

/** A text field that suggests the columns of the last file. */
export function columnField(label, attributes, help) {
  const input = h("input", { list: COLUMNS_LIST, autocomplete: "off", ...attributes });
  return { input, element: field(label, input, help) };
}

export const optionGroup = (heading, ...children) =>
  h("fieldset", { class: "stack" }, h("legend", {}, heading), children);

/** Typing in one of two inputs clears the other. */
export function eitherOr(one, other) {
  one.addEventListener("input", () => (other.value = ""));
  other.addEventListener("input", () => (one.value = ""));
}

/** When the samples were measured: all at one time, or each as a column says. */
function dateFields() {
  const when = timeInput(null, { min: "1970-01-01T00:00" });
  const column = columnField("Column of the dates", { placeholder: "If each has its own" });
  eitherOr(when.input, column.input);
  return {
    element: [field("Measured", when.input, "Empty means now."), column.element],
    values() {
      const dates = column.input.value.trim() || undefined;
      return { measured: when.value(), measured_column: dates, measured_zone: dates && ZONE };
    },
  };
}

/** The options that are set, in a few words each, so that none is forgotten in the drawer. */
export function optionWords({ instrument, measured, measured_column: dates, keep, check, ...own }) {
  return [
    instrument && `Instrument: ${instrument}`,
    own.average && "Replicates averaged",
    own.specification && "Own specification",
    own.claimed_column && `Labels from ${own.claimed_column}`,
    own.mixture && `Up to ${own.mixture} parts`,
    measured && `Measured ${time(measured)}`,
    dates && `Dates from ${dates}`,
    keep && `Notes: ${keep.join(", ")}`,
    check && "Check samples",
  ].filter(Boolean);
}

/** A field that is not on the screen has no `labels`. */
const labelOf = (control) =>
  (control.closest("label") ?? control.previousElementSibling).textContent;

const controlsOf = (element) =>
  new Map([...element.querySelectorAll("input, select")].map((one) => [labelOf(one), one]));

/** A new version must not undo what was set. */
function carryOver(from, to) {
  const earlier = controlsOf(from);
  for (const [label, control] of controlsOf(to)) {
    const { value, checked } = earlier.get(label) ?? {};
    if (!value) continue;
    Object.assign(control, { value, checked });
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
  }
}

/**
 * `own` are a screen's further fields, and `earlier` is its drawer for another version.
 * `changed` is called whenever an option has a new value.
 */
export function optionsDrawer(report, own, changed, earlier) {
  // An instrument that this version lacks stays chosen, so that its scans are refused.
  const chosen = earlier?.values().instrument;
  const instruments = { ...report.instruments, ...(chosen && { [chosen]: null }) };
  const instrument = instrumentField({ instruments });
  const [dates, reading] = [dateFields(), readingOptions()];
  const notes = columnField("Columns to keep as notes", { placeholder: "Such as batch; operator" });
  const check = checkbox("Check samples, which are measured again and again");
  const columns = h("datalist", { id: COLUMNS_LIST });
  const { element, opener, count } = drawer(
    instrument.element,
    own,
    optionGroup("For the record", dates.element, notes.element, check.element),
    reading.element,
    columns,
  );
  element.addEventListener("change", changed);

  function values() {
    const keep = notes.input.value.split(";").flatMap((name) => name.trim() || []);
    return {
      instrument: instrument.value(),
      ...dates.values(),
      keep: keep.length ? keep : undefined,
      check: check.input.checked || undefined,
    };
  }
  if (earlier) carryOver(earlier.element, element);
  return {
    element,
    opener,
    count,
    values,
    reading: reading.values,
    /** Refuses to go on with a number or date that cannot be read, as it would be taken for none. */
    requireValid() {
      const invalid = element.querySelector("input:invalid");
      if (invalid) throw new Error(`Correct “${labelOf(invalid)}” under Options.`);
    },
    suggest: (names) => show(columns, options(names)),
  };
}
