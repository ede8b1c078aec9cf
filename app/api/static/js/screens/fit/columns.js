// Choosing the columns to compare samples by, and each one's kind, order and weight.

import { button, checkbox, numberInput, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { compareNames, given } from "../../parts/format.js";
import { actions, hint, stack } from "../../parts/layout.js";
import { named, pagedTable, plain } from "../../parts/table.js";

const PAGE_ROWS = 25;
const MOST_EXAMPLES = 3;
const KINDS = Object.entries({
  continuous: "Number",
  nominal: "Category",
  ordinal: "Ordered category",
  date: "Date",
});

/** A text of a level a line, which can be rearranged by keyboard, finger or paste. */
function orderBox(column) {
  const oninput = () =>
    (column.levels = box.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean));
  const attributes = {
    rows: Math.min(8, column.levels.length),
    "aria-label": `Order of ${column.name}`,
    oninput,
  };
  const box = h("textarea", attributes, column.levels.join("\n"));
  return [box, hint("A level a line, lowest first.")];
}

function kindCell(column) {
  if (column.isSpectrum) return "Spectrum";
  const order = stack(column.kind === "ordinal" && orderBox(column));
  function onchange({ target }) {
    column.kind = target.value;
    show(order, column.kind === "ordinal" && orderBox(column));
  }
  return [select(KINDS, column.kind, { "aria-label": `Kind of ${column.name}`, onchange }), order];
}

const HEADINGS = [
  named("Use", (column) => {
    const onchange = ({ target }) => (column.isUsed = target.checked);
    return checkbox(column.name, { checked: column.isUsed, disabled: column.isSpectrum, onchange })
      .element;
  }),
  named("Examples", ({ examples }) =>
    h("span", { class: "hint" }, examples.slice(0, MOST_EXAMPLES).join("; ")),
  ),
  plain("Kind", kindCell),
  plain("Weight", (column) => {
    const attributes = { placeholder: "1", size: 5, "aria-label": `Weight of ${column.name}` };
    return numberInput(column.weight, (typed) => (column.weight = typed), attributes);
  }),
];

/** `report` is that of the model whose settings to start from, if any. */
export function columnPicker(report) {
  const spectrum = {
    name: "spectrum",
    isSpectrum: true,
    isUsed: true,
    examples: [],
    weight: report?.spectrum?.weight,
  };
  const features = new Map(report?.columns.map((feature) => [feature.name, feature]));
  const list = stack();
  let [columns, free, hasSpectra] = [[], [], false];

  function draw() {
    show(
      list,
      pagedTable("Columns", HEADINGS, [...(hasSpectra ? [spectrum] : []), ...free], PAGE_ROWS),
    );
    element.hidden = !free.length;
  }
  const setAll = (isUsed) => () => {
    for (const column of free) column.isUsed = isUsed;
    draw();
  };
  const all = actions(
    button("Use all", setAll(true), { class: "plain" }),
    button("Leave out all", setAll(false), { class: "plain" }),
  );
  const element = stack(h("h3", {}, "Columns to compare samples by"), list, all);

  function offer(reading, withSpectra) {
    // A file that is mended and chosen again keeps the choices made for it.
    const earlier = new Map(
      hasSpectra === withSpectra ? columns.map((one) => [one.name, one]) : [],
    );
    hasSpectra = withSpectra;
    columns = Object.entries(reading.columns).map(([name, { kind }]) => {
      const values = [...new Set(reading.samples.map((sample) => sample[name]))].filter(
        (one) => one != null,
      );
      const feature = features.get(name);
      const chosen = earlier.get(name);
      const fresh = {
        isUsed: report ? Boolean(feature) : !hasSpectra,
        ...feature,
        kind: feature?.kind ?? kind,
        levels:
          feature?.kind === "ordinal"
            ? feature.levels
            : (feature?.levels.length
                ? feature.levels
                : (reading.contents?.[name].levels ?? values)
              )
                .map(String)
                .sort(compareNames),
      };
      const rekinded = chosen && chosen.kind === chosen.kindAsRead && { kind: fresh.kind };
      return {
        ...fresh,
        ...chosen,
        ...rekinded,
        name,
        kindAsRead: kind,
        examples: values.map(given),
      };
    });
  }
  /** Leaves out the columns that have another role. */
  function reserve(names) {
    free = columns.filter(({ name }) => !names.includes(name));
    draw();
  }
  function settingsOf({ name, kind, kindAsRead, levels, differences, weight }) {
    if (Number.isNaN(weight)) throw new Error(`The weight of “${name}” is not a number.`);
    return {
      ...(kind !== kindAsRead && { kind }),
      ...(kind === "ordinal" && { kind, levels }),
      ...(kind === "nominal" && differences?.length && { differences }),
      ...(weight != null && { weight }),
    };
  }
  const used = () => free.filter(({ isUsed }) => isUsed);
  /** The service uses every column of a table unless told not to, and none beside a spectrum. */
  function values() {
    const weighed = hasSpectra && spectrum.weight != null && used().length ? [spectrum] : [];
    const settings = [...weighed, ...used()].map((column) => [column.name, settingsOf(column)]);
    return {
      settings: settings.filter(([, set]) => hasSpectra || Object.keys(set).length),
      ignore: hasSpectra ? [] : free.filter(({ isUsed }) => !isUsed).map(({ name }) => name),
    };
  }
  return { element, offer, reserve, values, isSpectrumAlone: () => hasSpectra && !used().length };
}
