// Choosing the parts of the spectrum to keep: by dragging on its plot, or by typing their ends.

import { spectraChart } from "../../parts/chart.js";
import { extent } from "../../parts/chart/axes.js";
import { button, iconButton, numberField } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { span } from "../../parts/format.js";
import { spectraOf } from "../../parts/known/preview.js";
import { hint, spread } from "../../parts/layout.js";

const isComplete = (ends) => ends.every(Number.isFinite);

/** The stretches from `low` to `high` that no range covers. */
function gaps(ranges, [low, high]) {
  const found = [];
  let edge = low;
  for (const [from, to] of ranges.map(extent).sort((a, b) => a[0] - b[0])) {
    if (from > edge) found.push([edge, Math.min(from, high)]);
    edge = Math.max(edge, Math.min(to, high));
  }
  return ranges.length && edge < high ? [...found, [edge, high]] : found;
}

function editor(draft, reading) {
  const spectra = spectraOf(reading);
  const whole = extent(
    spectra.flatMap(({ axis, spectrum }) => extent(axis ?? [0, spectrum.length - 1])),
  );
  const list = h("div", { class: "stack crop" });

  /** To about a thousandth of the axis, which is as fine as a pointer goes. */
  function rounded(position) {
    const decimals = 2 - Math.floor(Math.log10(whole[1] - whole[0]));
    return Number(position.toFixed(Math.min(20, Math.max(0, decimals))));
  }
  const ondrag = (ends) => change([...draft.ranges, extent(ends).map(rounded)]);
  const plot = spectraChart("The spectra, to crop", spectra, reading, {
    ondrag,
    advice: "Drag across a part to keep it",
    height: 300,
  });
  const veil = () => plot.update({ veils: gaps(draft.ranges.filter(isComplete), whole) });

  function row(ends) {
    const attributes = { required: true, onchange: veil };
    const end = (label, side) =>
      numberField(label, ends[side], (typed) => (ends[side] = typed), attributes);
    function remove() {
      change(draft.ranges.filter((other) => other !== ends));
      add.focus();
    }
    const parts = [end("Keep from", 0), end("Keep to", 1)];
    return h("div", { class: "fields row" }, parts, iconButton("x", "Remove this range", remove));
  }
  function change(ranges) {
    draft.ranges = ranges;
    show(list, ranges.map(row));
    veil();
  }
  const add = button("Type a range", () => {
    change([...draft.ranges, [...whole]]);
    list.lastChild.querySelector("input").select();
  });
  change(draft.ranges);
  const help = hint("Drag across each part to keep, so as to drop a water band or a noisy end.");
  return [spread(help, add), plot, list];
}

export const cropSetting = {
  title: "Crop",
  isWide: true,
  suits: ({ hasSpectra }) => hasSpectra,
  summary: ({ ranges }) => ranges.map((ends) => span(ends)).join(", ") || "The whole spectrum",
  editor,
};
