// The rare choices of an exploration.

import { checkbox, field, instrumentField, options, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { drawer } from "../../parts/drawer.js";
import { spectraOf } from "../../parts/known/preview.js";
import { actions } from "../../parts/layout.js";
import { readingOptions } from "../../parts/reading.js";

const METHODS = [
  ["", "Lowest expected error"],
  ["kennard_stone", "Kennard–Stone"],
];

/** `report` is that of the model that the samples are for, if there is one. `curl` is its panel. */
export function exploreOptions(report, changed, curl) {
  const reading = readingOptions();
  const [method, group, since] = [select(METHODS), select([]), h("input", { type: "date" })];
  const instrument = report && instrumentField(report);
  const groupField = field("Group", group, "Marks replicates");
  const sinceField = field("From", since, "The first day of the results.");
  const ticks = actions();
  const columns = h("fieldset", { class: "stack" }, h("legend", {}, "Columns"), ticks);
  const choices = [field("Choose by", method), instrument?.element, groupField, sinceField];
  const { element, opener, count } = drawer(choices, columns, reading.element, curl);
  let [names, boxes] = [[], []];

  /** Offers the columns that were read. What was chosen stays while they are the same. */
  function offer(read) {
    const found = Object.keys(read?.columns ?? {});
    if (JSON.stringify(found) === JSON.stringify(names)) return;
    names = found;
    show(group, options([["", "Automatic"], ...names]));
    // A model knows its own columns, and those beside a spectrum take no part.
    const isTable = !report && read && !spectraOf(read).length;
    boxes = isTable ? names.map((name) => checkbox(name, { checked: true, value: name })) : [];
    show(
      ticks,
      boxes.map((box) => box.element),
    );
    [groupField.hidden, columns.hidden] = [!names.length, !boxes.length];
    countSet();
  }
  function reset(isOfResults) {
    offer(null);
    [sinceField.hidden, reading.element.hidden] = [!isOfResults, isOfResults];
    countSet();
  }
  function values() {
    const ignore = boxes.filter(({ input }) => !input.checked).map(({ input }) => input.value);
    const isDated = !sinceField.hidden && since.value;
    return {
      method: method.value || undefined,
      instrument: instrument?.value(),
      group: group.value || undefined,
      since: isDated ? new Date(`${since.value}T00:00`).toJSON() : undefined,
      ignore: ignore.length ? ignore.filter((name) => name !== group.value) : undefined,
    };
  }
  /** The button says how many are set, so that none is forgotten in the drawer. */
  function countSet() {
    const { skip_bad: _, ...read } = reading.values();
    count(Object.values({ ...values(), ...read }).filter(Boolean).length);
  }
  groupField.hidden = sinceField.hidden = columns.hidden = true;
  for (const listener of [countSet, changed]) element.addEventListener("change", listener);
  return { opener: opener, reading: reading.values, offer, reset, values };
}
