// A dialog that makes the next version of a model, for a reason.

import { withOptions } from "../../service/changes.js";
import { makeVersion } from "../../service/jobs.js";
import { dialog, reasonField } from "../dialogs.js";
import { stack } from "../layout.js";

/**
 * `build` gives the request, `tab` and `query` say where to go then, and the rest is the dialog's.
 * The dialog closes for the fit, so that this can be watched and cancelled, and opens again as it
 * was if no version is made. Resolves to the new report, or null.
 */
export async function proposeVersion(report, inputs, { build, tab, query, content, ...look }) {
  const [reason, outcome] = [reasonField(), stack()];
  const submit = () => withOptions(build(), { reason: reason.value() });
  const progress = { model: report.model, base: report, inputs, outcome, tab, query };
  for (;;) {
    const request = await dialog({ ...look, content: [outcome, content, reason.element], submit });
    const made = request && (await makeVersion(() => request, progress));
    if (made || !request || !inputs.isConnected) return made;
  }
}
