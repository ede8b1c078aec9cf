// The list of models, as it was last read.

import { send } from "./api.js";

let latest = { models: [], damaged: [] };
let [asked, answered] = [0, 0];

export const listing = () => latest;

/** The version of a model that is in use; undefined if there is none. */
export const currentOf = (name) => latest.models.find(({ model }) => model === name);

export async function readListing({ unattended } = {}) {
  const turn = ++asked;
  const found = await send({ method: "GET", path: "models", unattended });
  // A slow reply must not undo a later one.
  if (turn > answered) [latest, answered] = [found, turn];
}
