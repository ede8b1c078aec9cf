// The drawer of options that every question about new samples has.

import { button, checkbox, field, iconButton, instrumentField, options } from "./controls.js";
import { h, icon, newId, show } from "./dom.js";
import { time, whole } from "./format.js";
import { badge, spread } from "./layout.js";
import { readingOptions } from "./reading.js";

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

/** When the samples were measured: all at one time, or each as a column says. */
function dateFields() {
  const when = h("input", { type: "datetime-local", min: "1970-01-01T00:00" });
  const column = columnField("Column of the dates", { placeholder: "If each has its own" });
  when.addEventListener("input", () => (column.input.value = ""));
  column.input.addEventListener("input", () => (when.value = ""));
  return {
    element: [field("Measured", when, "Empty means now."), column.element],
    values: () => ({
      // The field holds the reader's own time, which the service would take for UTC.
      measured: when.value ? new Date(when.value).toISOString() : undefined,
      measured_column: column.input.value.trim() || undefined,
    }),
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

const controlsOf = (drawer) =>
  new Map([...drawer.querySelectorAll("input, select")].map((one) => [labelOf(one), one]));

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
  const [columns, inUse] = [h("datalist", { id: COLUMNS_LIST }), h("span")];
  const close = iconButton("x", "Close the options", () => drawer.hidePopover());
  const attributes = { class: "drawer screen-only", popover: true, id: newId(), role: "group" };
  const drawer = h(
    "div",
    { ...attributes, "aria-label": "Options", onchange: changed },
    spread(h("h2", {}, "Options"), close),
    instrument.element,
    own,
    optionGroup("For the record", dates.element, notes.element, check.element),
    reading.element,
    columns,
  );

  function values() {
    const keep = notes.input.value.split(";").flatMap((name) => name.trim() || []);
    return {
      instrument: instrument.value(),
      ...dates.values(),
      keep: keep.length ? keep : undefined,
      check: check.input.checked || undefined,
    };
  }
  if (earlier) carryOver(earlier.element, drawer);
  return {
    element: drawer,
    opener: [
      button([icon("sliders-horizontal"), "Options", inUse], null, {
        class: "opener",
        popovertarget: drawer.id,
      }),
      drawer,
    ],
    values,
    reading: reading.values,
    /** Refuses to go on with a number or date that cannot be read, as it would be taken for none. */
    requireValid() {
      const invalid = drawer.querySelector("input:invalid");
      if (invalid) throw new Error(`Correct “${labelOf(invalid)}” under Options.`);
    },
    suggest: (names) => show(columns, options(names)),
    count: (n) => show(inUse, n > 0 && badge(whole(n))),
  };
}
