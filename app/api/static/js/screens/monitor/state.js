// The monitor's state in large, and under it each alarm in one line with its remedy.

import { actionButton, linkButton } from "../../parts/controls.js";
import { h, icon, show } from "../../parts/dom.js";
import { keepingFocus } from "../../parts/focus.js";
import { count, day, time } from "../../parts/format.js";
import { folded, printOnly, screenOnly } from "../../parts/layout.js";
import { notices } from "../../parts/messages.js";
import { headingOf, inScreenWords } from "../../parts/words.js";
import { linkHere, modelLink } from "../../routes.js";
import { currentOf } from "../../service/listing.js";
import { recordingLink } from "../results/record.js";
import { changeWatcher } from "./redrawing.js";

const MOST_LINES = 3;
/** The service's sentence opens with the instrument, which the line names already. */
const OPENING = /^On '.*?': (.)/;
const STATES = {
  no_data: ["quiet", "activity", "No results yet", "Record results, and they are charted here."],
  unchecked: [
    "info",
    "circle-question-mark",
    "Not checked yet",
    "There is no alarm, but no laboratory value or check sample has tested the model.",
  ],
  in_control: ["good", "circle-check", "In control", "There is no alarm."],
  out_of_control: [
    "bad",
    "triangle-alert",
    "Out of control",
    "Do not rely on the model's values until this is mended.",
  ],
};

/** A change starts from the candidate, if there is one, so its samples are the ones to edit. */
function remedy(alarm, { model }, adjust, isFirst) {
  const { code, target, sample, instrument } = alarm;
  const [kind, version] = [isFirst ? "primary" : "", currentOf(model)?.candidate];
  if (code === "stale_reference") {
    return linkButton("Edit the sample", modelLink(model, "sample", { version, id: sample }), kind);
  }
  if (code === "bias" && adjust) {
    return actionButton("Adjust the bias…", () => adjust(alarm), { class: kind });
  }
  if (code === "bias" && version) {
    return linkButton("See the candidate", modelLink(model, "versions", { version }), kind);
  }
  // An alarm with no target is about the scans, whether or not they were checked.
  const narrowing = sample ? { show: "checks", search: sample } : target && { show: "checked" };
  return linkButton("See the results", linkHere("results", { ...narrowing, instrument }), kind);
}

function alarmLine(alarm, button) {
  const { code, detail, target, instrument, sample, since } = alarm;
  const whose = [sample, target, instrument && `on ${instrument}`, `since ${day(since)}`];
  const summary = h(
    "summary",
    {},
    h("strong", {}, headingOf(code)),
    h("span", { class: "whose" }, ` ${whose.filter(Boolean).join(" · ")} `),
    h(
      "span",
      { class: "detail" },
      inScreenWords(detail).replace(OPENING, (_, first) => first.toUpperCase()),
    ),
  );
  const key = JSON.stringify([code, target, instrument, sample]);
  [summary.dataset.key, button.dataset.key] = [key, `${key} remedy`];
  button.classList.add("screen-only");
  return h(
    "li",
    { class: "notice bad alarm" },
    icon("circle-x"),
    h("details", {}, summary),
    button,
  );
}

/** `adjust(alarm)` offers to take a bias off, if that can be done here. `retry()` reads again. */
export function statePanel(report, { adjust, retry }) {
  const banner = h("div", { class: "banner quiet", role: "status" }, h("p", {}, "Loading…"));
  const [stamp, lines] = [h("p", { class: "updated" }), h("div", { class: "stack notices" })];
  const top = h("div", { class: "top" }, banner, stamp);
  const element = h("section", { class: "card state", "aria-label": "State" }, top, lines);
  const nextSteps = {
    no_data: recordingLink(report),
    unchecked: linkButton("Add laboratory values", linkHere("results"), "primary screen-only"),
  };
  const again = actionButton("Try again", retry);
  const [isNewBanner, areNewLines] = [changeWatcher(), changeWatcher()];
  let [drawnBeside, readAt] = [];

  function drawBanner(...parts) {
    if (!isNewBanner(parts)) return;
    const [kind, picture, heading, line] = parts;
    banner.className = `banner ${kind}`;
    show(banner, icon(picture), h("div", {}, h("h2", {}, heading), h("p", {}, line)));
  }
  function drawBeside(content) {
    if (content === drawnBeside) return;
    drawnBeside = content;
    keepingFocus(top, () => show(stamp, content));
  }
  function drawLines({ alarms, warnings }) {
    if (!areNewLines([alarms, warnings])) return;
    const all = [
      ...alarms.map((one, place) => alarmLine(one, remedy(one, report, adjust, place === 0))),
      ...notices(warnings).children,
    ];
    // The line that unfolds the rest takes the place of one.
    const shown = all.length > MOST_LINES ? MOST_LINES - 1 : all.length;
    const list = (items) => h("ul", { class: "stack notices" }, items);
    const left = Math.max(0, alarms.length - shown);
    const rest = [
      [left, "more alarm"],
      [all.length - shown - left, left ? "warning" : "more warning"],
    ].flatMap(([n, noun]) => (n ? count(n, noun) : []));
    const fold = rest.length > 0 && folded(rest.join(" and "), list(all.slice(shown)));
    if (fold) fold.open = Boolean(lines.querySelector(":scope > details[open]"));
    const paper = fold && printOnly(fold.lastChild.cloneNode(true));
    const parts = [shown > 0 && list(all.slice(0, shown)), fold && screenOnly(fold), paper];
    keepingFocus(lines, () => show(lines, parts));
  }
  function update(reply, since) {
    const [kind, picture, heading, line] = STATES[reply.state];
    readAt = new Date();
    element.classList.remove("expired");
    drawBanner(kind, picture, since ? `${heading} from ${day(since)}` : heading, line);
    drawLines(reply);
    drawBeside(nextSteps[reply.state] ?? `Updated ${time(readAt)}`);
  }
  function expire(error) {
    const why = error ? inScreenWords(error.message) : "The service has not been heard from.";
    const when = readAt ? ` What is shown below is from ${time(readAt)}.` : "";
    element.classList.add("expired");
    drawBanner("warn", "clock", "State unknown", why + when);
    drawBeside(again);
  }
  return { element, update, expire };
}
