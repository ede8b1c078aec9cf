// Calls to the service. A request is { method, path, query, headers } with `json` or `form`.

import { askForKey, storedKey } from "./key.js";

const UNATTENDED_MS = 30_000;

/** A template tag that keeps each value within its own segment of the path. */
export function path(literals, ...values) {
  const segments = values.map((value) => {
    // Browsers resolve these even when escaped, so the request would reach another route.
    if (/^\.{0,2}$/.test(value)) throw new Error(`A browser cannot address the name “${value}”.`);
    return encodeURIComponent(value);
  });
  return String.raw(literals, ...segments);
}

/** An option that is sent as empty text. Any other empty one is left out. */
export const BLANK = Symbol("blank");

/** [name, value] pairs: one for each file, JSON for what is nested, and none for what is empty. */
export function entries(values = {}) {
  return Object.entries(values).flatMap(([name, value]) => {
    if (value === BLANK) return [[name, ""]];
    if (value == null || value.length === 0) return [];
    if (value[0] instanceof File) return value.map((file) => [name, file]);
    return [[name, typeof value === "object" ? JSON.stringify(value) : value]];
  });
}

export function address(request) {
  const url = new URL(request.path, document.baseURI);
  url.search = new URLSearchParams(entries(request.query));
  return url.href;
}

async function transmit(request, key) {
  const headers = { ...request.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  let body;
  if (request.form) {
    body = new FormData();
    for (const [name, value] of entries(request.form)) body.append(name, value);
  } else if (request.json) {
    body = JSON.stringify(request.json);
    headers["Content-Type"] = "application/json";
  }
  try {
    const { method } = request;
    const signal = request.unattended ? AbortSignal.timeout(UNATTENDED_MS) : null;
    return await fetch(address(request), { method, headers, body, signal, cache: "no-store" });
  } catch {
    const files = request.form ? " If a file has changed since you chose it, choose it again." : "";
    throw new Error(`The service did not answer. Check that it is running, and try again.${files}`);
  }
}

async function refusal(response) {
  // A proxy in front of the service may answer with something other than problem details.
  const problem = await response.json().catch(() => null);
  return problem?.detail ?? `The service answered with status ${response.status}.`;
}

/** Why another key is needed, if one is. With no key, a 403 is about the page's address. */
function keyFault(status, key) {
  if (status === 401) return key ? "That key was not accepted." : "This service needs a key.";
  return status === 403 && key ? "Your key does not allow this." : null;
}

/** A request marked `unattended` never asks for a key, and gives up if it hangs. */
async function respond(request) {
  const key = storedKey();
  const response = await transmit(request, key);
  const { ok, status } = response;
  if (ok) return response;
  if (status === 412) throw changedElsewhere();
  const fault = keyFault(status, key);
  if (fault && !request.unattended && (key !== storedKey() || (await askForKey(fault)))) {
    return respond(request);
  }
  const words = fault ? `${fault} Choose “Key” to enter another.` : await refusal(response);
  throw Object.assign(new Error(words), { status });
}

export async function send(request) {
  const response = await respond(request);
  return response.status === 204 ? null : response.json();
}

export const get = (route, query) => send({ method: "GET", path: route, query });

/** Whether a request that failed may yet have been carried out. */
export const isUnanswered = ({ status }) => !status || status === 502 || status === 504;

/** Has the list of models read again, and gives the error for a screen that is out of date. */
export function changedElsewhere() {
  dispatchEvent(new Event("modelschange"));
  const words =
    "The model was changed elsewhere, so this was not done. Look at its current version first.";
  return Object.assign(new Error(words), { status: 412 });
}

/** A model that was deleted and fitted again has the same name and numbers: only this differs. */
export function checkFingerprint(report, reply) {
  if (reply.fingerprint === report.fingerprint) return reply;
  throw changedElsewhere();
}

/** Reads a part, such as "samples", of the very version that a report describes. */
export async function getPart(report, part, query = {}) {
  const { model, version } = report;
  return checkFingerprint(report, await get(path`models/${model}/${part}`, { version, ...query }));
}

/** The report of the version that gave a reply, which may be later than the one on screen. */
export async function reportOf(reply, shown) {
  if (reply.fingerprint === shown.fingerprint) return shown;
  dispatchEvent(new Event("modelschange"));
  const report = await get(path`models/${reply.model}`, { version: reply.version });
  return checkFingerprint(reply, report);
}

const FILE_KEPT_MS = 60_000;

/** Saves the reply as a file. A plain link could not carry the key. */
export async function download(request, name) {
  const href = URL.createObjectURL(await (await respond(request)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), FILE_KEPT_MS);
}
