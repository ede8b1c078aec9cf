// Lists the models, and shows the view that the address names.

import { get } from "./api.js";
import { h, show } from "./dom.js";
import { score } from "./format.js";
import { askForKey } from "./key.js";
import { failure, slot, title } from "./parts.js";
import { currentRoute, go, modelLink } from "./routes.js";
import { fitView } from "./views/fit.js";
import { modelView } from "./views/model.js";

const content = slot();
document.querySelector("main").append(content.element);
let stuck = false;

function listModels({ models, damaged }, chosen) {
  const item = (model, note) => {
    const attributes = { href: modelLink(model), "aria-current": model === chosen && "true" };
    return h("li", {}, h("a", attributes, h("strong", {}, model), h("small", {}, note)));
  };
  show(
    document.getElementById("models"),
    models.map(({ model, target, validation }) => item(model, `${target} · ${score(validation)}`)),
    damaged.map(({ model }) => item(model, "damaged")),
  );
}

async function view() {
  const route = currentRoute();
  const listing = await get("models");
  if (!route.view && listing.models.length) {
    Object.assign(route, { view: "models", model: listing.models[0].model });
    history.replaceState(null, "", modelLink(route.model));
  }
  listModels(listing, route.model);
  return route.view === "models" ? modelView(route, listing) : fitView(route.model, listing.models);
}

async function render(event) {
  stuck = false;
  show(document.getElementById("news"));
  await content.load(() =>
    view().catch((error) => {
      stuck = true;
      return [title("This page could not be shown"), failure(error)];
    }),
  );
  const heading = content.element.querySelector("h1");
  document.title = heading ? `${heading.textContent} · Vicinal` : "Vicinal";
  if (!event) return;
  heading?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

document.getElementById("change-key").addEventListener("click", async () => {
  const accepted = await askForKey("Enter the key that this service was started with, if any.");
  // A view that works is left alone, so that a form refused for its key can be sent again.
  if (accepted && stuck) go();
});
// A file that misses a drop zone must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("hashchange", render);
render();
