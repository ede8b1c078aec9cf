// How the service read some files.

import { send, upload } from "../api.js";
import { spectraChart, extent } from "../chart.js";
import { count, given, listSome, span } from "../format.js";
import { hint, notices, pair, terms } from "../parts.js";
import { numeric, plain, table } from "../table.js";

const MOST_SPECTRA = 30;
const MOST_ROWS = 5;
const MOST_COLUMNS = 30;

export const inspect = (files, limit = MOST_SPECTRA) =>
  send(upload("inspect", { ...files, limit }));

function describeSpectra({ axis, samples: [first] }) {
  if (!first.spectrum) return null;
  const channels = count(first.spectrum.length, "channel");
  const own = first.axis ?? axis;
  if (!own) return `${channels}, with no axis`;
  return `${channels}, ${span(extent(own))}${first.axis ? " (the first; axes differ)" : ""}`;
}

export function preview(reading) {
  const { format, n_samples: total, axis, columns, samples, warnings } = reading;
  const names = Object.keys(columns);
  const isNumeric = (name) => columns[name].kind === "continuous";
  const texts = names.filter((name) => !isNumeric(name));
  const id = Object.keys(samples[0]).find((key) => ![...names, "spectrum", "axis"].includes(key));
  const shown = names
    .slice(0, MOST_COLUMNS)
    .map((name) => (isNumeric(name) ? numeric : plain)(name, (sample) => given(sample[name])));
  const rows = samples.slice(0, MOST_ROWS);
  const spectra = samples
    .filter((sample) => sample.spectrum)
    .map((sample) => ({
      spectrum: sample.spectrum,
      axis: sample.axis ?? axis,
      title: sample[id],
      weight: samples.length > MOST_ROWS ? "faint" : "",
    }));
  return [
    terms("facts", {
      Read: `${count(total, "sample")} (${format})`,
      Spectra: describeSpectra(reading),
      Numbers: listSome(names.filter(isNumeric), MOST_COLUMNS) || null,
      Text: listSome(texts, MOST_COLUMNS) || null,
    }),
    notices(warnings),
    pair(
      spectra.length > 0 && spectraChart("The spectra as read", spectra, { height: 230 }),
      table("The first samples", [plain("Sample", (sample) => sample[id]), ...shown], rows),
    ),
    total > rows.length && hint("Only the first samples are shown."),
  ];
}
