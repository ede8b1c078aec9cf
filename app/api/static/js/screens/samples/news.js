// What the change that made a version did, on the screen where it was made.

import { describeChange } from "../../parts/change.js";
import { notice, notices } from "../../parts/messages.js";

const OF_VALUES = ["contradicts_others", "harms_others", "new_class", "unexpected_reference"];
/** The warnings that are about each kind of change. The report has them among the others. */
const WARNINGS = {
  add: [...OF_VALUES, "censored_target", "missing_target", "separate_group", "unlike_training"],
  edit: OF_VALUES,
  retire: [],
  instrument: ["mislabelled_standard"],
};

/** What was skipped or is in doubt, if the version was made by a change of one of these `kinds`. */
export function changeWarnings({ change, warnings, skipped }, kinds) {
  if (!kinds.includes(change?.kind)) return null;
  const own = warnings.filter(({ code }) => WARNINGS[change.kind].includes(code));
  return notices(own, skipped);
}

/** The same, after the change itself. */
export function changeNews(report, kinds) {
  const warnings = changeWarnings(report, kinds);
  return warnings && [notice(`${describeChange(report.change)}.`, "good"), warnings];
}
