// Retiring the training samples that have an id.

import { path } from "../../service/api.js";
import { makeVersion } from "../../service/jobs.js";
import { samplesNamed } from "../../service/samples.js";
import { confirmChange } from "../../parts/dialogs.js";
import { count } from "../../parts/format.js";

/** `progress` is { inputs, outcome }, as `makeVersion` takes them. */
export async function offerRetirement(report, id, progress) {
  const { model } = report;
  const { total } = await samplesNamed(report, id);
  const which = total > 1 ? `all ${count(total, "sample")} named “${id}”` : `“${id}”`;
  const query = await confirmChange({
    heading: `Retire ${id}?`,
    words: `The next version is fitted without ${which}. Earlier versions stay as they are.`,
    action: "Retire",
    isDanger: true,
  });
  const request = () => ({ method: "DELETE", path: path`models/${model}/samples/${id}`, query });
  if (query) await makeVersion(request, { model, base: report, tab: "samples", ...progress });
}
