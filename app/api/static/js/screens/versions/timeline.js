// A model's versions and releases on one line of time, the newest first.

import { describeChange } from "../../parts/change.js";
import { actionButton, button, linkButton, menu } from "../../parts/controls.js";
import { h, icon, show } from "../../parts/dom.js";
import { count, number, percent, whole } from "../../parts/format.js";
import { badge, hint } from "../../parts/layout.js";
import { inUnit } from "../../parts/scores.js";
import { inScreenWords } from "../../parts/words.js";
import { modelLink } from "../../routes.js";
import { deleteVersion, putInUse } from "./actions.js";
import { dossierButton, exportButton } from "./files.js";
import { byline } from "./history.js";

const AT_ONCE = 20;
const LONGEST_OPEN_REASON = 160;

function quoted(reason) {
  if (!reason) return null;
  const words = h("q", {}, reason);
  if (reason.length <= LONGEST_OPEN_REASON) return h("p", { class: "reason" }, words);
  return h("details", { class: "reason" }, h("summary", {}, words));
}

function event(kind, { mark, title, what, when, figure, more }) {
  return h(
    "li",
    { class: kind },
    h("span", { class: "mark", "aria-hidden": "true" }, mark),
    h("h3", {}, title),
    h("div", { class: "what" }, what),
    figure && h("p", { class: "figure" }, figure),
    when && h("p", { class: "when hint" }, when),
    more,
  );
}

function error({ validation, unit, target, targets }) {
  if (!validation) return "Not validated";
  if (validation.confusion?.labels.length === 1) return "One class";
  const whose = targets.length > 1 ? ` in ${target}` : "";
  const [name, size] =
    "accuracy" in validation
      ? ["Accuracy ", percent(validation.accuracy)]
      : ["Typical error ", inUnit(number(validation.rmse, 3), unit)];
  return [name, h("strong", {}, size), whose];
}

const versionMenu = (version, ...items) => menu({ label: `More for version ${version}` }, items);

const deleteButton = (history, version) =>
  actionButton([icon("trash-2"), "Delete"], () => deleteVersion(history, version), {
    class: "danger",
  });

function versionEvent(history, brief, compare) {
  const { model, inUse, candidate, versions } = history;
  const { version, change, n_samples: size } = brief;
  const isInUse = brief === inUse;
  const report = modelLink(model, "report", isInUse ? {} : { version });
  const origin = versions.find((one) => one.version === change?.from);
  const branch = change?.from && change.from !== version - 1 && ` (from version ${change.from})`;
  const { text, picture, work } = putInUse(history, brief);
  const comparing = [icon("scale"), `Compare with version ${inUse?.version}`];
  return event(isInUse ? "in-use good" : brief === candidate ? "warn" : "quiet", {
    mark: version,
    title: [
      h("a", { href: report }, `Version ${version}`),
      isInUse && badge("In use", "good"),
      brief === candidate && badge("Candidate", "warn"),
    ],
    what: [
      h("p", {}, describeChange(change, size, origin?.n_samples), branch),
      quoted(change?.reason),
    ],
    figure: [error(brief), h("span", {}, count(size, "sample"))],
    when: byline(change?.by, brief.created),
    more: versionMenu(
      version,
      linkButton([icon("chart-line"), "View its report"], report),
      !isInUse && Boolean(inUse) && button(comparing, () => compare(version)),
      !isInUse && actionButton([icon(picture), text], work),
      dossierButton(brief),
      exportButton(brief),
      !isInUse && deleteButton(history, version),
    ),
  });
}

const releaseEvent = ({ version, by, reason, time }) =>
  event("release good", {
    mark: icon("stamp"),
    title: `Released version ${version}`,
    what: quoted(reason),
    when: byline(by, time),
  });

const damageEvent = (history, { version, detail }) =>
  event("bad", {
    mark: version,
    title: [`Version ${version}`, badge("Damaged", "bad")],
    what: hint(inScreenWords(detail)),
    more: versionMenu(version, deleteButton(history, version)),
  });

/** Gives a function for each event that draws it. A damaged version has no date, so it leads. */
function eventsOf(history, compare) {
  const dated = [
    ...history.versions.map((one) => [one.created, () => versionEvent(history, one, compare)]),
    ...history.releases.map((one) => [one.time, () => releaseEvent(one)]),
  ].sort(([a], [b]) => new Date(a) - new Date(b));
  const damaged = history.damaged.map((one) => () => damageEvent(history, one));
  return [...dated.map(([, draw]) => draw), ...damaged].reverse();
}

/** Gives the function that draws a history in `element`. `compare` is given a version's number. */
export function timeline(element, compare) {
  let most = AT_ONCE;
  return function draw(history) {
    const events = eventsOf(history, compare);
    const items = events.slice(0, most).map((make) => make());
    function showMore() {
      most += AT_ONCE;
      draw(history);
      const next = element.querySelectorAll("h3")[items.length];
      Object.assign(next, { tabIndex: -1 }).focus();
    }
    const rest = events.length - items.length;
    show(
      element,
      h("ol", { class: "timeline" }, items),
      rest > 0 && button(`Show earlier (${whole(rest)})`, showMore),
    );
  };
}
