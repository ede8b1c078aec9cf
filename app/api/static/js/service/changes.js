// Requests that change something: each is made once, on the version that the user saw.

import { askToForce } from "../parts/dialogs.js";
import { isUnanswered, send } from "./api.js";

const unanswered = new Map();

const placeOfOptions = (request) => ["form", "json"].find((name) => request[name]) ?? "query";

/** The same request with more options, wherever it keeps its own. */
export function withOptions(request, options) {
  const place = placeOfOptions(request);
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
 * Calls `attempt(request)`. If the service refuses what it would do by force, the user is shown
 * why, and may insist. `mayAsk()` is false once they have gone on to other work.
 */
export async function offeringForce(request, attempt, mayAsk = () => true) {
  try {
    return await attempt(request);
  } catch (error) {
    const { reason } = request[placeOfOptions(request)] ?? {};
    const canForce = error.message.includes("`force`") && mayAsk();
    const forced = canForce && (await askToForce(error, reason));
    if (!forced) throw error;
    return attempt(withOptions(request, forced));
  }
}

/** Makes a change that needs no fit, such as a release or a deletion. */
export const change = (request, report) => offeringForce(request, (one) => sendOnce(one, report));
