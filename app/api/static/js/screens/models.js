// The list of models, beside every screen.

import { h, show } from "../parts/dom.js";
import { compareNames, listSome, score } from "../parts/format.js";
import { badge } from "../parts/layout.js";
import { modelLink } from "../routes.js";
import { send } from "../service/api.js";
import { listing } from "../service/listing.js";

const MOST_TARGETS = 4;

let outOfControl = [];
let drawn;

/** Apart from the models, so that they are listed even if the database of results is down. */
export async function readAlarms() {
  const { models } = await send({ method: "GET", path: "monitor", unattended: true });
  outOfControl = models.filter(({ state }) => state === "out_of_control").map(({ model }) => model);
}

function describe({ targets, validation }) {
  if (targets.length > 1) return listSome(targets, MOST_TARGETS);
  return validation ? `${targets[0]} · ${score(validation)}` : targets[0];
}

export function listModels(chosen) {
  const { models, damaged } = listing();
  const rows = [
    ...models.map((one) => [one.model, describe(one)]),
    ...damaged.map(({ model }) => [model, "damaged"]),
  ];
  // Drawing the same again would take the keyboard's focus away.
  if (drawn === (drawn = JSON.stringify([rows, outOfControl, chosen]))) return;
  const items = rows
    .sort(([a], [b]) => compareNames(a, b))
    .map(([model, note]) => {
      const isAlarmed = outOfControl.includes(model);
      const href = modelLink(model, isAlarmed ? "monitor" : "report");
      const parts = [
        h("strong", {}, model),
        h("small", {}, note),
        isAlarmed && badge("Out of control", "bad"),
      ];
      return h("li", {}, h("a", { href, "aria-current": model === chosen && "true" }, parts));
    });
  show(document.getElementById("models"), items);
}
