// What made a version, in words.

import { count, given, listSome } from "./format.js";

const MOST_NAMES = 4;

/** Replicates may have held several old values. */
const shown = (value) => (value == null ? "no value" : [value].flat().map(given).join(" / "));

export const describeEdit = (column, old, value) =>
  `${column} from ${shown(old)} to ${shown(value)}`;

/** `size` is the version's number of samples, and `sizeBefore` that of the one it came from. */
export function describeChange(change, size, sizeBefore) {
  if (!change) return "Fitted";
  const ids = listSome([...new Set(change.ids)], MOST_NAMES);
  // Replicates may share an id, so the ids that were retired do not give their number.
  const retired = sizeBefore ? `${count(sizeBefore - size, "sample")}: ` : "";
  const edits = Object.entries(change.new ?? {}).map(([column, value]) =>
    describeEdit(column, change.old[column], value),
  );
  return {
    fit: "Fitted on files",
    refit: "Fitted again",
    add: `Added ${count(change.ids.length, "sample")}: ${ids}`,
    retire: `Retired ${retired}${ids}`,
    edit: `Edited ${ids}: ${edits.join(", ")}`,
    adjust: ids ? "Adjusted the bias" : "Removed the bias adjustment",
    instrument: `Changed the instrument ${ids}`,
  }[change.kind];
}
