// The page's addresses: #/, #/explore, #/fit, #/fit/NAME and #/models/NAME/TAB?version=N&...

export const fitLink = (model) => `#/fit/${encodeURIComponent(model)}`;

/** With no `tab`, it leads to the screen on which the model is used. */
export function modelLink(model, tab = "", query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  return `#/models/${encodeURIComponent(model)}/${tab}${search.size ? `?${search}` : ""}`;
}

export function currentRoute() {
  const [route, search] = location.hash.slice("#/".length).split("?");
  const [screen, model = "", tab = ""] = route.split("/");
  const query = Object.fromEntries(new URLSearchParams(search));
  return { screen, model: decodeURIComponent(model), tab, query };
}

/** Another address of the model on screen, in the same version. */
export function linkHere(tab, query = {}) {
  const { model, query: present } = currentRoute();
  return modelLink(model, tab, { version: present.version, ...query });
}

export const sampleLink = (id) => linkHere("sample", { id });

/** Shows an address afresh, even if it is the present one. */
export function go(hash = location.hash) {
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}
