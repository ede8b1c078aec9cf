// Samples on their way to the service. A source is { form } for files, or { json } if typed in.

import { send } from "./api.js";

const READ_AT_ONCE = 50;
const NAMES_SAMPLES =
  /^((sample|specimen|lab)[\s_.-]*(id|name|no|nr|number|code|#)?\.?|name|file[\s_]?(name)?)$/i;

/** The request that sends a source's samples, with more options. */
export function requestFor({ form, json }, path, options, method = "POST") {
  const body = form ? { form: { ...form, ...options } } : { json: { ...json, ...options } };
  return { method, path, ...body };
}

const inspect = (source) => send(requestFor(source, "inspect", { limit: READ_AT_ONCE }));

export const idOf = (reading, sample) => sample[reading.id_column ?? "id"];

/**
 * The column that plainly names the samples, such as “Sample”, where the service would go by
 * row or file instead. `report` is that of the model that they are for, if there is one.
 */
export function namingColumn(reading, report) {
  const { columns, contents, id_column: idColumn, join } = reading;
  const same = (a, b) => a.toLowerCase() === b?.toLowerCase();
  const used = report
    ? [...report.columns.map(({ name }) => name), ...Object.keys(report.targets)]
    : [];
  const free = Object.keys(columns).filter((name) => !used.some((other) => same(name, other)));
  const known = free.find((name) => same(name, report?.id_column));
  // A joined sheet's names are those of specimens, and each scan keeps its file's.
  if (known || idColumn || join) return known;
  // In a fit, names that repeat may be a feature, such as a product's.
  const isDistinct = (one) => one.n_distinct + one.n_missing === reading.n_samples;
  const isOwn = (name) => report || /^s/i.test(name) || isDistinct(contents[name]);
  return free.find((name) => NAMES_SAMPLES.test(name) && isOwn(name));
}

/** Reads files for a model: how they were read, and the source with its id column settled. */
export async function readFor(report, source) {
  const reading = await inspect(source);
  const id = report && !source.form.id && namingColumn(reading, report);
  if (!id) return { source, reading };
  const named = { form: { ...source.form, id } };
  return { source: named, reading: await inspect(named) };
}
