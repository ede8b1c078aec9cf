// Asking a model about one batch of samples, and about the very same samples again.
// What was `asked` is { route, source, reading, options, check, report, reply, answers }. It gains
// `isOutOfControl` if the model has an alarm while its answers are shown.

import { reportOf, send } from "./api.js";
import { readFor, requestFor } from "./source.js";

/** A sample that is typed in, or a bare spectrum, has none of a file's further columns. */
const NO_COLUMNS = { average: undefined, keep: undefined, measured_column: undefined };

async function askOnce(report, route, { files, sample }, { check, ...chosen }, how) {
  const { source, reading } = sample
    ? { source: { json: { samples: [sample] } } }
    : await readFor(report, { form: { file: await files, ...how } });
  const options = { model: report.model, ...chosen, ...(sample && NO_COLUMNS), record: false };
  const reply = await send(requestFor(source, route, options));
  const answers = reply.predictions ?? reply.results;
  const answered = await reportOf(reply, report);
  return { route, source, reading, options, check, report: answered, reply, answers };
}

/**
 * Asks about some `files`, which are read as `how` says, or about one `sample`. It records nothing.
 * The `report` that comes back is that of the version that answered.
 */
export function ask(report, route, samples, options, how) {
  return askOnce(report, route, samples, options, how).catch((error) => {
    if (how.spectrum_prefix || !error.message.includes("`spectrum_prefix`")) throw error;
    // Where several runs of headings may be the spectrum, the model may know its own by name.
    const byName = askOnce(report, route, samples, options, { ...how, spectrum_prefix: "none" });
    return byName.catch(() => Promise.reject(error));
  });
}

/** The same question with more options. Only the version that answered it may answer again. */
export function requestAgain({ source, options, reply, route: own }, more, route = own) {
  const request = requestFor(source, route, { ...options, version: reply.version, ...more });
  return { ...request, headers: { "If-Match": `"${reply.fingerprint}"` } };
}

/** The reply for one answer alone, from the rows that gave it. */
export function askAbout(asked, index, more) {
  const rows = asked.reply.rows?.[index] ?? [index];
  return send(requestAgain(asked, { ...more, rows: rows.join(",") }));
}
