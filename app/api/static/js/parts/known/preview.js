// How the service read some files, at a glance.

import { idOf } from "../../service/source.js";
import { spectraChart } from "../chart.js";
import { extent } from "../chart/axes.js";
import { views } from "../controls.js";
import { axisUnit, given, span, whole, withUnit } from "../format.js";
import { hint, terms } from "../layout.js";
import { notices } from "../messages.js";
import { named, numeric, plain, table } from "../table.js";

const LEAST_HEIGHT = "clamp(12rem, min(100dvh - 28rem, 35vw), 28rem)";
const MOST_BOLD = 5;
const MOST_ROWS = 8;
const MOST_COLUMNS = 30;

/** A table may have a column named “spectrum” too. */
export function spectraOf(reading) {
  const own = reading.samples.filter(({ spectrum }) => Array.isArray(spectrum));
  return own.map((sample) => ({
    spectrum: sample.spectrum,
    axis: Array.isArray(sample.axis) ? sample.axis : reading.axis,
    title: idOf(reading, sample),
    weight: own.length > MOST_BOLD ? "faint" : "",
  }));
}

/** The counts, and then whatever was skipped or is in doubt. */
export function readingFacts(reading) {
  const { n_samples: total, columns, warnings, skipped } = reading;
  const [first] = spectraOf(reading);
  const range = reading.axis ? "Range" : "Range of the first";
  return [
    terms("figures", {
      Samples: whole(total),
      Skipped: skipped.length ? whole(skipped.length) : null,
      Channels: first && whole(first.spectrum.length),
      [withUnit(range, axisUnit(reading.axis_unit))]: first?.axis && span(extent(first.axis)),
      Columns: whole(Object.keys(columns).length),
    }),
    notices(warnings, skipped),
  ];
}

function firstRows(reading, naming, most) {
  const { columns, samples } = reading;
  const name = (one) => (naming ? given(one[naming]) : idOf(reading, one));
  const shown = Object.entries(columns)
    .filter(([column]) => column !== naming)
    .slice(0, MOST_COLUMNS)
    .map(([name, { kind }]) =>
      (kind === "continuous" ? numeric : plain)(name, (one) => given(one[name])),
    );
  return table("The first samples", [named("Sample", name), shown], samples.slice(0, most));
}

/**
 * The spectra, or the first rows. `naming` is a column that is to name the samples, and `before`
 * are views that come first.
 */
export function readingViews(
  reading,
  { naming, height = LEAST_HEIGHT, rows = MOST_ROWS, before } = {},
) {
  const { n_samples: total, samples } = reading;
  const spectra = spectraOf(reading);
  const plot = () => spectraChart("The spectra as read", spectra, reading, { height });
  const part = `The plot shows ${whole(samples.length)} of ${whole(total)}`;
  return views(
    "What was read",
    {
      ...before,
      Spectra: spectra.length > 0 && plot,
      "First rows": () => firstRows(reading, naming, rows),
    },
    spectra.length > 0 && total > samples.length && hint(part),
  );
}

/** A dialog has less room. */
export const smallViews = (reading, before) =>
  readingViews(reading, { height: 170, rows: 4, before });
