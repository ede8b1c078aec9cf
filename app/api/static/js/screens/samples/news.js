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

/** Null unless the version was made by a change of one of these `kinds`. */
export function changeNews({ change, warnings, skipped }, kinds) {
  if (!kinds.includes(change?.kind)) return null;
  const own = warnings.filter(({ code }) => WARNINGS[change.kind].includes(code));
  return [notice(`${describeChange(change)}.`, "good"), notices(own, skipped)];
}
