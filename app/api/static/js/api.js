// Calls to the service. A request is { method, path, query, json } or { ..., form }.

import { askForKey, storedKey } from "./key.js";

/** A template tag that keeps each value within its own segment of the path. */
export function path(literals, ...values) {
  const segments = values.map((value) => {
    // Browsers resolve these even when escaped, so the request would reach another route.
    if (/^\.{0,2}$/.test(value)) throw new Error(`A browser cannot address the name “${value}”.`);
    return encodeURIComponent(value);
  });
  return String.raw(literals, ...segments);
}

/** [name, value] pairs: one for each item of a list, and none for what is empty. */
export function entries(values = {}) {
  return Object.entries(values)
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]))
    .filter(([, value]) => value != null && value !== "");
}

export function address(request) {
  const url = new URL(request.path, document.baseURI);
  url.search = new URLSearchParams(entries(request.query));
  return url.href;
}

async function transmit(request, key) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  let body;
  if (request.form) {
    body = new FormData();
    for (const [name, value] of entries(request.form)) body.append(name, value);
  } else if (request.json) {
    body = JSON.stringify(request.json);
    headers["Content-Type"] = "application/json";
  }
  try {
    return await fetch(address(request), { method: request.method, headers, body });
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
  return status === 403 && key ? "Your key can predict, but a change needs the full key." : null;
}

export async function send(request) {
  const key = storedKey();
  const response = await transmit(request, key);
  const { ok, status } = response;
  if (ok) return status === 204 ? null : response.json();
  const fault = keyFault(status, key);
  if (fault && (key !== storedKey() || (await askForKey(fault)))) return send(request);
  const words = fault ? `${fault} Use Key, at the top, to enter one.` : await refusal(response);
  throw Object.assign(new Error(words), { status });
}

export const get = (route, query) => send({ method: "GET", path: route, query });
export const remove = (route) => send({ method: "DELETE", path: route });
export const upload = (route, form) => ({ method: "POST", path: route, form });

/** Reads a part, such as "samples", of the very version that a report describes. */
export function getPart({ model, version }, part, query = {}) {
  return get(path`models/${model}/${part}`, { version, ...query });
}
