// The list of models and their monitors' states, as they were last read.

import { send } from "./api.js";

let latest = { models: [], damaged: [] };
let monitors = [];
let [asked, answered] = [0, 0];

export const listing = () => latest;

/** The version of a model that is in use; undefined if there is none. */
export const currentOf = (name) => latest.models.find(({ model }) => model === name);

/** A model's { state, alarms }; undefined until they are known. */
export const monitorOf = (name) => monitors.find(({ model }) => model === name);

export const isOutOfControl = (name) => monitorOf(name)?.state === "out_of_control";

const fingerprints = ({ models }) => models.map(({ fingerprint }) => fingerprint).join();

export async function readListing({ unattended } = {}) {
  const turn = ++asked;
  const found = await send({ method: "GET", path: "models", unattended });
  // A slow reply must not undo a later one.
  if (turn < answered) return;
  const isChanged = answered > 0 && fingerprints(found) !== fingerprints(latest);
  [latest, answered] = [found, turn];
  // Another version may be in another state, so the monitors are read again.
  if (isChanged && !unattended) dispatchEvent(new Event("modelschange"));
}

/** These are read apart, so that the models are listed even if the database of results is down. */
export async function readMonitors() {
  monitors = (await send({ method: "GET", path: "monitor", unattended: true })).models;
}
