// The rare choices of an exploration.

import { checkbox, field, instrumentField, options, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { actions, fields, folded } from "../../parts/layout.js";
import { spectraOf } from "../../parts/preview.js";
import { readingOptions } from "../../parts/reading.js";

const COMPONENTS = 5;
const METHODS = [
  ["auto", "Lowest expected error"],
  ["kennard_stone", "Kennard–Stone"],
];

/** `report` is that of the model that the samples are for, if there is one. `curl` is a panel. */
export function exploreOptions(report, changed, curl) {
  const reading = readingOptions(changed);
  const [method, group, since] = [select(METHODS), select([]), h("input", { type: "date" })];
  const instrument = report && instrumentField(report);
  const groupField = field("Group", group, "The column that marks replicates.");
  const sinceField = field("From", since, "The first day of the results.");
  const ticks = actions();
  const columns = h("fieldset", {}, h("legend", {}, "Columns"), ticks);
  const main = fields(field("Choose by", method), instrument?.element, groupField, sinceField);
  const element = folded("Options", main, columns, curl);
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
  }
  function reset(isOfResults) {
    offer(null);
    [sinceField.hidden, reading.element.hidden] = [!isOfResults, isOfResults];
  }
  function values() {
    const ignore = boxes.filter(({ input }) => !input.checked).map(({ input }) => input.value);
    const isDated = !sinceField.hidden && since.value;
    return {
      method: method.value,
      components: COMPONENTS,
      instrument: instrument?.value(),
      group: group.value || undefined,
      since: isDated ? new Date(`${since.value}T00:00`).toJSON() : undefined,
      ignore: ignore.length ? ignore.filter((name) => name !== group.value) : undefined,
    };
  }
  groupField.hidden = sinceField.hidden = columns.hidden = true;
  element.addEventListener("change", changed);
  return { elements: [element, reading.element], reading: reading.values, offer, reset, values };
}
