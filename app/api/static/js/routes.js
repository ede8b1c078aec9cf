// The page's addresses: #/fit, #/fit/NAME and #/models/NAME/TAB?version=N.

export const refitLink = (model) => `#/fit/${encodeURIComponent(model)}`;

export function modelLink(model, tab = "report", version = null) {
  return `#/models/${encodeURIComponent(model)}/${tab}${version ? `?version=${version}` : ""}`;
}

export function currentRoute() {
  const [route, query] = location.hash.slice("#/".length).split("?");
  const [view, model = "", tab = "report"] = route.split("/");
  return {
    view,
    model: decodeURIComponent(model),
    tab,
    version: new URLSearchParams(query).get("version"),
  };
}

/** Shows an address afresh, even if it is the present one. */
export function go(hash = location.hash) {
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}
