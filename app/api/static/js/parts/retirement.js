// Retiring the training samples that have an id.

import { path } from "../service/api.js";
import { makeVersion } from "../service/jobs.js";
import { samplesNamed } from "../service/samples.js";
import { actionButton } from "./controls.js";
import { count } from "./format.js";
import { screenOnly } from "./layout.js";

/** `progress` is { inputs, outcome }, as `makeVersion` takes them. */
export function retireButton(report, id, progress, attributes) {
  const { model } = report;
  async function retire() {
    const { total } = await samplesNamed(report, id);
    const which = total > 1 ? `all ${count(total, "sample")} named “${id}”` : `“${id}”`;
    if (!confirm(`Retire ${which}, and fit a new version on the rest?`)) return;
    const request = () => ({ method: "DELETE", path: path`models/${model}/samples/${id}` });
    await makeVersion(request, { model, base: report, tab: "samples", ...progress });
  }
  return screenOnly(
    actionButton("Retire", retire, { "aria-label": `Retire ${id}`, ...attributes }),
  );
}
