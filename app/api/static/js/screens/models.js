// The first screen: every model, with its error and its state.

import { linkButton } from "../parts/controls.js";
import { h, icon, show } from "../parts/dom.js";
import { compareNames, count, listSome, number, percent, whole } from "../parts/format.js";
import { actions, badge, card, empty, head, hint, stack, terms } from "../parts/layout.js";
import { stateBadge, versionBadge } from "../parts/status.js";
import { modelLink } from "../routes.js";
import { isOutOfControl, listing, monitorOf } from "../service/listing.js";

const MOST_TARGETS = 4;

/** The figure is that of the first target. */
function quality({ validation, target, targets, unit }) {
  if (!validation) return {};
  const whose = targets.length > 1 && h("small", {}, `in ${target}`);
  if ("accuracy" in validation) return { Accuracy: [percent(validation.accuracy), whose] };
  return { "Typical error": [`${number(validation.rmse, 3)} ${unit ?? ""}`, whose] };
}

function modelCard(listed) {
  const { model, targets, candidate } = listed;
  const state = monitorOf(model)?.state;
  const linked = (tab, content) => h("a", { href: modelLink(model, tab) }, content);
  return card(
    linked(isOutOfControl(model) ? "monitor" : "", model),
    hint(`Predicts ${listSome(targets, MOST_TARGETS)}`),
    terms("figures", { ...quality(listed), "Known samples": whole(listed.n_samples) }),
    actions(
      versionBadge(listed),
      candidate && linked("versions", badge(`Candidate ${candidate}`, "warn")),
      state && state !== "no_data" && linked("monitor", stateBadge(state)),
    ),
  );
}

const damagedCard = ({ model }) =>
  card(h("a", { href: modelLink(model) }, model), actions(badge("Damaged", "bad")));

const starts = () => [
  linkButton([icon("chart-scatter"), "Explore scans"], "#/explore"),
  linkButton([icon("plus"), "New model"], "#/fit", "primary"),
];

export function modelsScreen() {
  const content = stack();
  let drawn;
  function draw() {
    const { models, damaged } = listing();
    const states = models.map(({ model }) => monitorOf(model)?.state);
    if (drawn === (drawn = JSON.stringify([models, damaged, states]))) return;
    const all = [...models, ...damaged].sort((a, b) => compareNames(a.model, b.model));
    const cards = all.map((one) => (damaged.includes(one) ? damagedCard : modelCard)(one));
    const advice = "Fit one on samples with reference values, or explore scans that have none yet.";
    show(
      content,
      all.length
        ? [
            head("Models", count(all.length, "model"), starts()),
            h("div", { class: "gallery" }, cards),
          ]
        : [head("Models"), empty("flask-conical", "There is no model yet", advice, starts())],
    );
  }
  draw();
  return { content, onreturn: draw, onlook: draw };
}
