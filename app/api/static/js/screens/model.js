// One model: its screens, and the head that they share.

import { h } from "../parts/dom.js";
import { count, listSome, withUnit } from "../parts/format.js";
import { head } from "../parts/layout.js";
import { failure, notice } from "../parts/messages.js";
import { isEditable, versionBadge } from "../parts/status.js";
import { modelLink } from "../routes.js";
import { benchScreen } from "./bench.js";
import { exploreScreen } from "./explore.js";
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

const MOST_TARGETS = 4;

const canIdentify = (report) => report.spectrum && report.classes;
const canTransfer = (report) => report.spectrum || Object.keys(report.instruments).length > 0;
const place = (group, text, picture, make, suits) => ({ group, text, picture, make, suits });

/** Each has a place on the rail, or lies `under` one that has. */
const SCREENS = new Map(
  Object.entries({
    predict: place("Measure", "Predict", "scan-line", predictScreen),
    identify: place("Measure", "Identify", "scan-search", identifyScreen, canIdentify),
    bench: place("Measure", "Bench", "gauge", benchScreen),
    results: place("Routine", "Results", "clipboard-list", resultsScreen),
    monitor: place("Routine", "Monitor", "activity", monitorScreen),
    report: place("Model", "Report", "chart-line", reportScreen),
    samples: place("Model", "Samples", "test-tubes", samplesScreen),
    explore: place("Model", "Explore", "chart-scatter", exploreScreen),
    instruments: place("Model", "Instruments", "microscope", instrumentsScreen, canTransfer),
    versions: place("Model", "Versions", "git-branch", versionsScreen),
    sample: { text: "Sample", make: sampleScreen, under: "samples" },
    refit: { text: "Fit again", make: refitScreen, under: "report" },
  }),
);

/** The screen that an address names, or else the one on which the model is used. */
export function tabOf({ tab }, report) {
  if (SCREENS.has(tab)) return tab;
  return report.identification?.predicts ? "identify" : "predict";
}

export function placesOf(route, report) {
  const here = tabOf(route, report);
  return [...SCREENS]
    .filter(([, { under, suits }]) => !under && (!suits || suits(report)))
    .map(([tab, { group, text, picture }]) => {
      return { tab, group, text, picture, isHere: tab === (SCREENS.get(here).under ?? here) };
    });
}

/** `earlier` is the same screen as it was made for another version, if it was. */
export function modelScreen(route, report, earlier) {
  const pinned = route.query.version ? report.version : undefined;
  const { make } = SCREENS.get(route.tab);
  return make(report, { pinned, editable: isEditable(report), earlier });
}

/** Says that the version on screen is not the one that answers. */
function notInUse(route, { model, version, status }) {
  const link = (words, ...to) => h("a", { href: modelLink(model, ...to) }, words);
  if (status === "current" || route.tab === "versions") return null;
  if (status === "candidate") {
    const words = `Version ${version} is a candidate, and answers nothing until it is released. `;
    return notice([words, link("Compare and release it.", "versions", { version })], "info");
  }
  const back = link("Show the one in use.", route.tab, { ...route.query, version: null });
  return notice([`Version ${version} is not in use. `, back], "info");
}

export function modelHead(route, report, { tools }) {
  const targets = Object.entries(report.targets).map(([name, { unit }]) => withUnit(name, unit));
  const purpose = `${listSome(targets, MOST_TARGETS)}, from ${count(report.n_samples, "known sample")}`;
  const heading = [h("span", { class: "owner" }, report.model), SCREENS.get(route.tab).text];
  return [head(heading, [versionBadge(report), purpose], tools), notInUse(route, report)];
}

export function damagedScreen({ model, detail }) {
  const { content, tools } = versionsScreen({ model }, {});
  return [head(model, null, tools), failure(new Error(detail)), content];
}
