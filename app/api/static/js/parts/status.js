// Where a version stands: in use, a candidate or an earlier one, and whether it can be changed.

import { currentRoute, modelLink } from "../routes.js";
import { currentOf } from "../service/listing.js";
import { h } from "./dom.js";
import { badge } from "./layout.js";
import { notice } from "./messages.js";

export function versionBadge({ model, version, status }) {
  const [words, kind] = {
    current: currentOf(model)?.released ? ["released", "good"] : ["in use", "info"],
    candidate: ["candidate", "warn"],
    earlier: ["earlier", "quiet"],
  }[status];
  return badge(`Version ${version}, ${words}`, kind);
}

const MONITOR_STATES = {
  no_data: ["No results yet", "quiet"],
  unchecked: ["Not checked yet", "quiet"],
  in_control: ["In control", "good"],
  out_of_control: ["Out of control", "bad"],
};

export const stateBadge = (state) => badge(...MONITOR_STATES[state]);

/** A change starts from the newest candidate, or else from the version in use. */
export function isEditable({ model, version, fingerprint }) {
  const current = currentOf(model);
  return current?.candidate ? current.candidate === version : current?.fingerprint === fingerprint;
}

/** Says where changes are made, on a screen whose version is not editable. */
export function editedElsewhere({ model }) {
  const { candidate, version } = currentOf(model) ?? {};
  const { tab, query } = currentRoute();
  const href = modelLink(model, tab, { ...query, version: candidate });
  const words = candidate ? `the candidate, version ${candidate}` : `version ${version}`;
  return notice(["Changes are made to ", h("a", { href }, words), "."], "info");
}
