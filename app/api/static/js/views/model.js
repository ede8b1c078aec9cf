// One model: its heading and tabs.

import { get, path } from "../api.js";
import { h } from "../dom.js";
import { count, time } from "../format.js";
import { actions, button, failure, screenOnly, title } from "../parts.js";
import { modelLink, refitLink } from "../routes.js";
import { predictTab } from "./predict.js";
import { reportTab } from "./report.js";
import { samplesTab } from "./samples.js";
import { versionsCard } from "./versions.js";

const TABS = new Map([
  ["report", ["Report", reportTab]],
  ["predict", ["Predict", predictTab]],
  ["samples", ["Samples", samplesTab]],
]);

export async function modelView({ model, tab, version }, { models, damaged }) {
  const damage = damaged.find((one) => one.model === model);
  if (damage && !version) {
    return [title(model), failure(new Error(damage.detail)), versionsCard({ model })];
  }
  const report = await get(path`models/${model}`, { version });
  const isCurrent = models.some(
    (one) => one.model === report.model && one.version === report.version,
  );
  const [, content] = TABS.get(tab) ?? TABS.get("report");
  const links = [...TABS].map(([name, [text, own]]) =>
    h(
      "a",
      { href: modelLink(model, name, version), "aria-current": own === content && "page" },
      text,
    ),
  );
  const facts = [
    `Predicts ${report.target} from ${count(report.n_samples, "known sample")}`,
    `version ${report.version}`,
    time(report.created),
  ];
  const heading = h("div", {}, title(report.model), h("p", { class: "lead" }, facts.join(" · ")));
  const toCurrent = h("a", { href: modelLink(model, tab) }, "Show the one in use.");
  return [
    h(
      "header",
      { class: "actions spread" },
      heading,
      screenOnly(
        actions(
          h("a", { class: "button", href: refitLink(report.model) }, "Fit again"),
          button("Print", () => print()),
        ),
      ),
    ),
    h("nav", { class: "tabs", "aria-label": "Views of the model" }, links),
    version &&
      !isCurrent &&
      h("p", { class: "notice" }, `Version ${report.version} is not in use. `, toCurrent),
    content(report, { pinned: version && report.version, editable: !version || isCurrent }),
  ];
}
