// Requests that change something: each is made once, on the version that the user saw.

import { askToForce } from "../parts/dialogs.js";
import { isUnanswered, send } from "./api.js";

const unanswered = new Map();

/** The same request with more options, wherever it keeps its own. */
export function withOptions(request, options) {
  const place = ["form", "json"].find((name) => request[name]) ?? "query";
  return { ...request, [place]: { ...request[place], ...options } };
}

/**
 * Sends a request that must not take effect twice, and only if the model is still as `report` has
 * it. One that got no answer keeps its key, so that trying again is safe.
 */
export async function sendOnce(request, report) {
  const describe = (_, value) =>
    value instanceof File ? [value.name, value.size, value.lastModified] : value;
  const identity = JSON.stringify([request, report?.fingerprint], describe);
  // Not randomUUID, which is absent over plain HTTP.
  const key = unanswered.get(identity) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  const headers = { "Idempotency-Key": key };
  if (report?.fingerprint) headers["If-Match"] = `"${report.fingerprint}"`;
  const wasUnanswered = unanswered.delete(identity);
  try {
    return await send({ ...request, headers });
  } catch (error) {
    if (wasUnanswered || isUnanswered(error)) unanswered.set(identity, key);
    throw error;
  }
}

/**
 * Calls `attempt(options)`. If the service refuses what it would do by force, the user is shown
 * why, and may insist. `mayAsk()` is false once they have gone on to other work.
 */
export async function offeringForce(attempt, mayAsk = () => true) {
  try {
    return await attempt({});
  } catch (error) {
    const options = error.message.includes("`force`") && mayAsk() && (await askToForce(error));
    if (!options) throw error;
    return attempt(options);
  }
}

/** Makes a change that needs no fit, such as a release or a deletion. */
export const change = (request, report) =>
  offeringForce((options) => sendOnce(withOptions(request, options), report));
