// Where the scans come from. A source has `request(options)`, which explores them, and
// `read(scan, total)`, which gives { spectra, columns } of one of `total` scans.

import { spectraOf } from "../../parts/known/preview.js";
import { get, path, send } from "../../service/api.js";
import { idOf, namingColumn, readFor, requestFor } from "../../service/source.js";

const MOST_REPLICATES = 20;

const ofModel = (report) => report && { model: report.model, version: report.version };

export async function fromFiles(report, file, options) {
  const read = (more) => readFor(report, { form: { file, ...options.reading(), ...more } });
  const first = await read();
  // The samples are named as a fit will name them, so that the laboratory's sheet joins to them.
  const id = !report && !first.source.form.id && namingColumn(first.reading, null);
  const { source, reading } = id ? await read({ id }) : first;

  async function readScan({ row, id }, total) {
    // Rows that could be read but not explored may come before it.
    const limit = 1 + Math.max(0, reading.n_samples - total);
    const isAtHand = row + limit <= reading.samples.length;
    const near = isAtHand
      ? { ...reading, samples: reading.samples.slice(row, row + limit) }
      : await send(requestFor(source, "inspect", { offset: row, limit }));
    const samples = near.samples.filter((one) => idOf(near, one) === id);
    const columns = Object.keys(near.columns).map((name) => [name, samples[0]?.[name]]);
    return { spectra: spectraOf({ ...near, samples }), columns: Object.fromEntries(columns) };
  }
  return {
    reading,
    units: reading,
    others: spectraOf(reading),
    request: (asked) => requestFor(source, "explore", { ...ofModel(report), ...asked }),
    read: readScan,
  };
}

export function fromResults(report, options) {
  async function read({ id }) {
    const { instrument, since } = options.values();
    const query = {
      id,
      since,
      referenced: false,
      void: false,
      spectra: true,
      limit: MOST_REPLICATES,
    };
    const { results } = await get(path`models/${report.model}/results`, { ...query, instrument });
    const own = results.filter((one) => (one.instrument ?? undefined) === instrument);
    const spectra = own
      .filter(({ spectrum }) => spectrum)
      .map(({ axis, spectrum }) => ({ axis, spectrum, title: id }));
    return { spectra, columns: own[0]?.columns ?? {} };
  }
  return {
    units: report.spectrum,
    others: [],
    request: (asked) =>
      requestFor({ json: { ...ofModel(report), results: true } }, "explore", asked),
    read,
  };
}
