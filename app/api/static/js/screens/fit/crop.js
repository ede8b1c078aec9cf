// Choosing the parts of the spectrum to keep: by dragging on its plot, or by typing their ends.

import { extent } from "../../parts/axes.js";
import { spectraChart } from "../../parts/chart.js";
import { button, numberField } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { actions, hint, stack } from "../../parts/layout.js";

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

export function cropPicker(initial) {
  let ranges = structuredClone(initial);
  let [spectra, units, whole] = [[], {}, []];
  const [plot, list] = [stack(), stack()];
  const value = () => (spectra.length ? ranges.filter(isComplete) : []);

  /** To about a thousandth of the axis, which is as fine as a pointer goes. */
  function rounded(position) {
    const decimals = 2 - Math.floor(Math.log10(whole[1] - whole[0]));
    return Number(position.toFixed(Math.min(20, Math.max(0, decimals))));
  }
  function drawPlot() {
    const ondrag = (ends) => change([...ranges, ends.map(rounded)]);
    const more = { veils: gaps(value(), whole), ondrag, height: 240 };
    show(plot, spectra.length > 0 && spectraChart("The spectra, to crop", spectra, units, more));
  }
  function row(ends) {
    const end = (label, side) =>
      numberField(label, ends[side], (typed) => (ends[side] = typed), {
        required: true,
        onchange: drawPlot,
      });
    function remove() {
      change(ranges.filter((other) => other !== ends));
      add.focus();
    }
    return h(
      "div",
      { class: "fields row" },
      end("Keep from", 0),
      end("Keep to", 1),
      button("Remove this range", remove, { class: "plain" }),
    );
  }
  function change(kept) {
    ranges = kept;
    show(list, spectra.length > 0 && ranges.map(row));
    drawPlot();
  }
  const add = button("Type a range", () => {
    change([...ranges, [...whole]]);
    list.lastChild.querySelector("input").select();
  });
  const help = hint(
    "Drag across each part to keep, to drop a water band or a noisy end. With no range, all is kept.",
  );
  const element = stack(plot, list, actions(add, help));

  function offer(some, theirUnits) {
    [spectra, units] = [some, theirUnits];
    whole = extent(some.flatMap(({ axis, spectrum }) => extent(axis ?? [0, spectrum.length - 1])));
    change(ranges);
  }
  return { element, offer, value };
}
