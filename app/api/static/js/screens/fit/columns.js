// Choosing the columns to compare samples by, and each one's kind, order and weight.

import { button, checkbox, numberInput, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { compareNames, count, given, listSome, whole } from "../../parts/format.js";
import { actions, hint, spread, stack } from "../../parts/layout.js";
import { named, pagedTable, plain } from "../../parts/table.js";

const PAGE_ROWS = 25;
const MOST_EXAMPLES = 3;
const KINDS = Object.entries({
  continuous: "Number",
  nominal: "Category",
  ordinal: "Ordered category",
  date: "Date",
});

/** The columns of a reading, as they were set `earlier`, or else as the model of `report` has them. */
export function columnsOf({ columns, contents, samples }, hasSpectra, report, earlier) {
  const byName = (some = []) => new Map(some.map((one) => [one.name, one]));
  const [features, chosen] = [report?.columns, earlier].map(byName);
  return Object.entries(columns).map(([name, { kind: kindAsRead }]) => {
    const { levels: seen, id_like: isLikeId, unit } = contents[name];
    const [feature, before] = [features.get(name), chosen.get(name)];
    const values = new Set(samples.map((sample) => sample[name]).filter((one) => one != null));
    const { kind = kindAsRead, levels, differences, weight } = feature ?? {};
    return {
      name,
      isUsed: report ? Boolean(feature) : !hasSpectra && !isLikeId,
      differences,
      weight,
      order: kind === "ordinal" ? levels : null,
      ...before,
      kind: before && before.kind !== before.kindAsRead ? before.kind : kind,
      kindAsRead,
      seen,
      isLikeId,
      unit,
      // Beside a spectrum, or if it may look like an id, a column is a feature only if it is named.
      mustBeNamed: hasSpectra || isLikeId !== false,
      examples: [...values].slice(0, MOST_EXAMPLES).map(given),
    };
  });
}

const holdsNumbers = ({ kindAsRead }) => kindAsRead === "continuous";

const orderOf = (column) =>
  column.order ?? column.seen.toSorted(holdsNumbers(column) ? (a, b) => a - b : compareNames);

/** A text of a level a line, which can be rearranged by keyboard, finger or paste. */
function orderBox(column) {
  const levels = orderOf(column);
  const oninput = () =>
    (column.order = box.value
      .trim()
      .split(/\s*\n\s*/)
      .filter(Boolean));
  const label = `Order of ${column.name}`;
  const attributes = { rows: Math.min(8, levels.length), "aria-label": label, oninput };
  const box = h("textarea", attributes, levels.join("\n"));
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
    const attributes = { checked: column.isUsed, disabled: column.isSpectrum, onchange };
    return checkbox(column.name, attributes).element;
  }),
  named("Examples", ({ examples, isLikeId }) =>
    h("span", { class: "hint" }, examples.join("; "), isLikeId && " (looks like names)"),
  ),
  plain("Kind", kindCell),
  plain("Weight", (column) => {
    const attributes = { placeholder: "1", size: 5, "aria-label": `Weight of ${column.name}` };
    return numberInput(column.weight, (typed) => (column.weight = typed), attributes);
  }),
];

const spectrumOf = (choices) => ({
  name: "Spectrum",
  isSpectrum: true,
  isUsed: true,
  examples: [],
  get weight() {
    return choices.spectrumWeight;
  },
  set weight(typed) {
    choices.spectrumWeight = typed;
  },
});

function editor(draft, free) {
  const list = h("div", { class: "column-list" });
  const rows = [...(draft.hasSpectra ? [spectrumOf(draft)] : []), ...free];
  const draw = () => show(list, pagedTable("Columns", HEADINGS, rows, PAGE_ROWS));
  const setAll = (isUsed) => () => {
    for (const column of free) column.isUsed = isUsed;
    draw();
  };
  const all = actions(button("Use all", setAll(true)), button("Leave out all", setAll(false)));
  return [spread(hint("Samples are compared by what is ticked."), all), draw()];
}

/** The service matches levels in any letter case, and numbers however they are written. */
const isSameLevel = (a, b) => a.toLowerCase() === b.toLowerCase() || Number(a) === Number(b);

function checkOrder({ name, seen, order }) {
  const omitted = seen.filter((level) => !order.some((one) => isSameLevel(one, level)));
  if (!omitted.length) return;
  const some = listSome(
    omitted.map((level) => `“${level}”`),
    MOST_EXAMPLES,
  );
  throw new Error(`The order of “${name}” leaves out ${some}. List every level under “Columns”.`);
}

function settingsOf(column) {
  const { name, kind, kindAsRead, order, differences, weight } = column;
  if (Number.isNaN(weight)) throw new Error(`The weight of “${name}” is not a number.`);
  if (kind === "ordinal" && order) checkOrder(column);
  // The service orders numbers by itself, and knows them all.
  const hasLevels = kind === "ordinal" && (order || !holdsNumbers(column));
  return {
    ...((kind !== kindAsRead || kind === "ordinal") && { kind }),
    ...(hasLevels && { levels: orderOf(column) }),
    ...(kind === "nominal" && differences?.length && { differences }),
    ...(weight != null && { weight }),
  };
}

/** Entries for the option `columns`, and the columns to `ignore`. */
export function columnOptions(choices, free) {
  const { hasSpectra } = choices;
  const used = free.filter(({ isUsed }) => isUsed);
  const settings = used
    .map((column) => [column.name, settingsOf(column), column.mustBeNamed])
    .filter(([, set, isNamed]) => isNamed || Object.keys(set).length);
  if (hasSpectra && choices.spectrumWeight != null) {
    settings.push(["spectrum", settingsOf(spectrumOf(choices))]);
  }
  const ignore = hasSpectra ? [] : free.filter(({ isUsed }) => !isUsed).map(({ name }) => name);
  return { settings, ignore, isSpectrumAlone: hasSpectra && !used.length };
}

/** `freeIn(choices)` gives the columns that have no other role. */
export const columnsSetting = (freeIn) => ({
  title: "Columns",
  isWide: true,
  suits: (choices) => freeIn(choices).length > 0,
  summary(choices) {
    const free = freeIn(choices);
    const used = free.filter(({ isUsed }) => isUsed).length;
    if (choices.hasSpectra)
      return used ? `The spectrum and ${count(used, "column")}` : "The spectrum alone";
    return used < free.length ? `${whole(used)} of ${whole(free.length)}` : `All ${whole(used)}`;
  },
  editor: (draft) => editor(draft, freeIn(draft)),
  check: (draft) => columnOptions(draft, freeIn(draft)),
});
