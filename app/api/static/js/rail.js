// The rail beside every screen, which leads to the others.

import { button } from "./parts/controls.js";
import { h, icon, show } from "./parts/dom.js";
import { unseen } from "./parts/layout.js";
import { currentRoute, linkHere } from "./routes.js";
import { placesOf } from "./screens/model.js";
import { currentOf, isOutOfControl, listing } from "./service/listing.js";

const ALARM = ["bad", "out of control"];
let drawn;

function generalPlaces({ screen, model: chosen }) {
  const isAlarmed = listing().models.some(({ model }) => model !== chosen && isOutOfControl(model));
  const mark = isAlarmed && ALARM;
  const home = { text: "Models", picture: "layout-grid", href: "#/", isHere: !screen, mark };
  if (screen === "models") return [home];
  return [
    home,
    { text: "New model", picture: "plus", href: "#/fit", isHere: screen === "fit" },
    { text: "Explore", picture: "chart-scatter", href: "#/explore", isHere: screen === "explore" },
  ];
}

function modelPlaces(route, report) {
  const marks = {
    monitor: isOutOfControl(report.model) && ALARM,
    versions: currentOf(report.model)?.candidate && ["warn", "a candidate is waiting"],
  };
  return placesOf(route, report).map((one) => ({
    ...one,
    href: linkHere(one.tab),
    mark: marks[one.tab],
  }));
}

function link({ text, picture, href, isHere, mark }) {
  const [kind, words] = mark || [];
  const dot = mark && h("span", { class: `dot ${kind}`, title: words }, unseen(`: ${words}`));
  const attributes = { class: "place", href, "aria-current": isHere && "page" };
  return h("a", attributes, icon(picture), h("span", {}, text), dot);
}

/** `report` is that of the model on screen, if there is one. */
export function drawRail(report) {
  const route = currentRoute();
  const own = report && route.screen === "models" ? modelPlaces(route, report) : [];
  const places = [...generalPlaces(route), ...own];
  // Drawing the same again would take the keyboard's focus away.
  if (drawn === (drawn = JSON.stringify(places))) return;
  const groups = [...new Set(places.map(({ group }) => group))].map((group) =>
    h(
      "div",
      {},
      group && h("h2", {}, group),
      places.filter((one) => one.group === group).map(link),
    ),
  );
  show(document.getElementById("screens"), groups);
}

export function drawUtilities(changeKey) {
  show(
    document.getElementById("utilities"),
    link({ text: "API reference", picture: "book-open", href: "docs" }),
    button([icon("key-round"), "Key"], changeKey, { class: "place" }),
  );
}
