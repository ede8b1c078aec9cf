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
  const detail = problem?.detail ?? `The service answered with status ${response.status}.`;
  const remedy = [401, 403].includes(response.status) ? " Use Key, at the top, to enter one." : "";
  return Object.assign(new Error(detail + remedy), { status: response.status });
}

export async function send(request) {
  const key = storedKey();
  const response = await transmit(request, key);
  if (response.status === 401) {
    const reason = key ? "That key was not accepted. Try another." : "This service needs a key.";
    if (key !== storedKey() || (await askForKey(reason))) return send(request);
  }
  if (!response.ok) throw await refusal(response);
  return response.status === 204 ? null : response.json();
}

export const get = (route, query) => send({ method: "GET", path: route, query });
export const remove = (route) => send({ method: "DELETE", path: route });
export const upload = (route, form) => ({ method: "POST", path: route, form });

/** Reads a part, such as "samples", of the very version that a report describes. */
export function getPart({ model, version }, part, query = {}) {
  return get(path`models/${model}/${part}`, { version, ...query });
}
