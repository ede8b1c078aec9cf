// How the service read some files.

import { idOf } from "../service/source.js";
import { extent } from "./axes.js";
import { spectraChart } from "./chart.js";
import { count, given, listSome, span } from "./format.js";
import { hint, terms } from "./layout.js";
import { notices } from "./messages.js";
import { named, numeric, plain, table } from "./table.js";

const MOST_ROWS = 5;
const MOST_COLUMNS = 30;

/** A table may have a column named “spectrum” too. */
export function spectraOf(reading) {
  const own = reading.samples.filter(({ spectrum }) => Array.isArray(spectrum));
  return own.map((sample) => ({
    spectrum: sample.spectrum,
    axis: Array.isArray(sample.axis) ? sample.axis : reading.axis,
    title: idOf(reading, sample),
    weight: own.length > MOST_ROWS ? "faint" : "",
  }));
}

function describeSpectra(reading) {
  const [first] = spectraOf(reading);
  if (!first) return null;
  const range = first.axis ? span(extent(first.axis)) : "with no axis";
  const differ = first.axis && !reading.axis && "(the first; axes differ)";
  const words = [count(first.spectrum.length, "channel"), range, reading.signal];
  return [words.filter(Boolean).join(", "), differ].filter(Boolean).join(" ");
}

export function readingFacts(reading) {
  const { format, n_samples: total, columns, warnings, skipped } = reading;
  return [
    terms("facts", {
      Read: `${count(total, "sample")} (${format})`,
      Spectra: describeSpectra(reading),
      Columns: listSome(Object.keys(columns), MOST_COLUMNS) || null,
    }),
    // The join has a place of its own.
    notices(
      warnings.filter(({ code }) => code !== "unmatched_references"),
      skipped,
    ),
  ];
}

/** `naming` is a column that is to name the samples in place of their row numbers. */
export function firstRows(reading, naming) {
  const { n_samples: total, columns, samples } = reading;
  const name = (one) => (naming ? given(one[naming]) : idOf(reading, one));
  const shown = Object.entries(columns)
    .filter(([column]) => column !== naming)
    .slice(0, MOST_COLUMNS)
    .map(([name, { kind }]) =>
      (kind === "continuous" ? numeric : plain)(name, (one) => given(one[name])),
    );
  return [
    table("The first samples", [named("Sample", name), shown], samples.slice(0, MOST_ROWS)),
    total > MOST_ROWS && hint(`The first ${MOST_ROWS} of ${count(total, "sample")}.`),
  ];
}

export function spectraAsRead(reading) {
  const spectra = spectraOf(reading);
  return (
    spectra.length > 0 && spectraChart("The spectra as read", spectra, reading, { height: 220 })
  );
}
