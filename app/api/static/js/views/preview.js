// How the service read some files.

import { send, upload } from "../api.js";
import { spectraChart, extent } from "../chart.js";
import { count, given, span } from "../format.js";
import { hint, notices, terms } from "../parts.js";
import { numeric, plain, table } from "../table.js";

const MOST_SPECTRA = 30;
const MOST_ROWS = 5;
const MOST_COLUMNS = 30;

export const inspect = (files, limit = MOST_SPECTRA) =>
  send(upload("inspect", { ...files, limit }));

/** The names of the columns that hold values, as opposed to ids. */
export function valueColumns({ columns }, files) {
  const id = (files.id || "id").toLowerCase();
  return Object.keys(columns).filter((name) => name.toLowerCase() !== id);
}

function describeSpectra({ axis, samples: [first] }) {
  if (!first.spectrum) return null;
  const channels = count(first.spectrum.length, "channel");
  const own = first.axis ?? axis;
  if (!own) return `${channels}, with no axis`;
  return `${channels}, ${span(extent(own))}${first.axis ? " (the first; axes differ)" : ""}`;
}

export function preview(reading, files) {
  const { format, n_samples: total, axis, columns, samples, warnings } = reading;
  const names = valueColumns(reading, files);
  const rows = samples.slice(0, MOST_ROWS);
  const shown = names.slice(0, MOST_COLUMNS).map((name) => {
    const column = columns[name].kind === "continuous" ? numeric : plain;
    return column(name, (sample) => given(sample[name]));
  });
  if ("id" in rows[0]) shown.unshift(plain("Sample", (sample) => given(sample.id)));
  const spectra = samples
    .filter((sample) => sample.spectrum)
    .map(({ id, spectrum, axis: own }) => ({
      spectrum,
      axis: own ?? axis,
      title: id,
      weight: "faint",
    }));
  return [
    terms("facts", {
      Read: `${count(total, "sample")} (${format})`,
      Spectra: describeSpectra(reading),
      Columns: names.length ? count(names.length, "named column") : null,
    }),
    notices(warnings),
    spectra.length > 0 && spectraChart("The spectra as read", spectra, { height: 210 }),
    shown.length > 0 && table("The first samples", shown, rows),
    total > rows.length && hint("Only the first samples are shown."),
  ];
}
