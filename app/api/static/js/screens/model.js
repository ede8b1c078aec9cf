// One model: its heading, and the tabs that lead to its screens.

import { actionButton, button } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count, listSome, time, withUnit } from "../parts/format.js";
import { actions, lead, screenOnly, spread, title } from "../parts/layout.js";
import { failure, notice } from "../parts/messages.js";
import { linkHere, modelLink } from "../routes.js";
import { download, path } from "../service/api.js";
import { currentOf } from "../service/listing.js";
import { identifyScreen } from "./identify.js";
import { instrumentsScreen } from "./instruments.js";
import { monitorScreen } from "./monitor.js";
import { predictScreen } from "./predict.js";
import { refitScreen } from "./refit.js";
import { reportScreen } from "./report.js";
import { resultsScreen } from "./results.js";
import { sampleScreen } from "./sample.js";
import { samplesScreen } from "./samples.js";
import { versionsScreen } from "./versions.js";

const MOST_TARGETS = 8;

/** Each has the text of its tab; or none, or the name of the tab that it lies under. */
const SCREENS = new Map(
  Object.entries({
    report: { make: reportScreen, text: "Report" },
    predict: { make: predictScreen, text: "Predict" },
    identify: {
      make: identifyScreen,
      text: "Identify",
      suits: (report) => report.spectrum && report.classes,
    },
    results: { make: resultsScreen, text: "Results" },
    monitor: { make: monitorScreen, text: "Monitor" },
    samples: { make: samplesScreen, text: "Samples" },
    sample: { make: sampleScreen, under: "samples" },
    instruments: {
      make: instrumentsScreen,
      text: "Instruments",
      suits: (report) => report.spectrum || Object.keys(report.instruments).length > 0,
    },
    versions: { make: versionsScreen, text: "Versions" },
    refit: { make: refitScreen },
  }),
);

const screenOf = (tab) => SCREENS.get(tab) ?? SCREENS.get("report");
const isInUse = (report) => currentOf(report.model)?.fingerprint === report.fingerprint;

/** `earlier` is the same screen as it was made for another version, if it was. */
export function tabScreen({ tab, query }, report, earlier) {
  const pinned = query.version ? report.version : undefined;
  return screenOf(tab).make(report, { pinned, editable: !pinned || isInUse(report), earlier });
}

function heading(report) {
  const { model, version } = report;
  const targets = Object.entries(report.targets).map(([name, { unit }]) => withUnit(name, unit));
  const facts = [
    `Predicts ${listSome(targets, MOST_TARGETS)} from ${count(report.n_samples, "known sample")}`,
    `version ${version}`,
    time(report.created),
  ];
  const dossier = { method: "GET", path: path`models/${model}/dossier`, query: { version } };
  const tools = actions(
    h("a", { class: "button", href: modelLink(model, "refit") }, "Fit again"),
    actionButton("Save dossier", () => download(dossier, `${model}-v${version}-dossier.html`)),
    button("Print", () => print()),
  );
  return h(
    "header",
    {},
    spread(h("div", {}, title(model), lead(facts.join(" · "))), screenOnly(tools)),
  );
}

export function modelFrame({ tab, query }, report) {
  const present = screenOf(screenOf(tab).under ?? tab);
  const links = [...SCREENS]
    .filter(([, { text, suits }]) => text && (!suits || suits(report)))
    .map(([name, one]) =>
      h("a", { href: linkHere(name), "aria-current": one === present && "page" }, one.text),
    );
  const toCurrent = h(
    "a",
    { href: modelLink(report.model, tab, { ...query, version: null }) },
    "Show the one in use.",
  );
  return [
    heading(report),
    h("nav", { class: "tabs", "aria-label": "Screens of the model" }, links),
    Boolean(query.version) &&
      !isInUse(report) &&
      notice([`Version ${report.version} is not in use. `, toCurrent]),
  ];
}

export function damagedScreen({ model, detail }) {
  return [title(model), failure(new Error(detail)), versionsScreen({ model }).content];
}
