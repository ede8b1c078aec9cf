// All that is known of one recorded result, with its history.

import { conformityOf, flagsOf, outcomeBadges } from "../../parts/answers/outcomes.js";
import { intervalText } from "../../parts/answers/values.js";
import { dialog } from "../../parts/dialogs.js";
import { h } from "../../parts/dom.js";
import { given, limitsText, percent, time } from "../../parts/format.js";
import { actions, hint, terms } from "../../parts/layout.js";
import { notices } from "../../parts/messages.js";
import { named, numeric, table } from "../../parts/table.js";
import {
  answerText,
  differenceText,
  marksOf,
  notesOf,
  referenceOf,
  referenceText,
  resultBadges,
  targetsOf,
} from "./values.js";

const instrumentName = (name) => name ?? "the first";
const CHANGES = {
  void: (_, isVoid) => (isVoid ? "Voided" : "The void was undone"),
  id: (from, to) => `Renamed from ${from} to ${to}`,
  instrument: (from, to) =>
    `Instrument changed from ${instrumentName(from)} to ${instrumentName(to)}`,
  measured: (from, to) => `Date changed from ${time(from)} to ${time(to)}`,
  reference_history: () => "The laboratory's values for the old name were set aside",
};

/** Corrections and the laboratory's values together, newest first. */
function historyOf({ history, reference_history: sent }) {
  const corrections = history.map((change) => ({
    when: change.time,
    what: Object.entries(change.new)
      .map(([name, to]) => CHANGES[name](change.old[name], to))
      .join(". "),
    why: [change.reason, change.by && ` (${change.by})`],
  }));
  const values = sent.map((one) => ({
    when: one.received,
    what: [`The laboratory gave ${one.target} as `, referenceText(one)],
  }));
  const events = [...corrections, ...values].sort((a, b) => new Date(b.when) - new Date(a.when));
  const item = ({ when, what, why }) =>
    h("li", {}, hint(time(when)), h("p", {}, what, why && h("small", {}, why)));
  const list = h("ul", { class: "events", "aria-label": "History" }, events.map(item));
  return events.length > 0 && [h("h3", {}, "History"), list];
}

function specification(result, answer) {
  const limits = answer.specification && h("small", {}, limitsText(answer.specification));
  return [!result.void && outcomeBadges(conformityOf(result, answer)), limits];
}

function valuesOf(report, result) {
  const rows = Object.entries(targetsOf(result, report)).map(([name, answer]) => {
    return { name, answer, sent: referenceOf(result, name) };
  });
  const columns = [
    named("Target", ({ name }) => name),
    numeric("Value", ({ answer }) => h("span", { class: "value" }, answerText(answer))),
    rows.some(({ answer }) => answer.interval) &&
      numeric("Interval", ({ answer }) => intervalText(answer)),
    numeric("Laboratory", ({ answer, sent }) => (sent ? referenceText(sent, answer) : given(null))),
    numeric("Difference", ({ answer, sent }) => differenceText(answer, sent) ?? given(null)),
    result.conformity && numeric("Specification", ({ answer }) => specification(result, answer)),
  ];
  return table("Values", columns, rows);
}

const part = ({ name, share }) => `${name} (${percent(share, 0)} of the signal)`;

export function showDetails(report, result) {
  const facts = {
    Measured: time(result.measured),
    Instrument: result.instrument,
    "Name on the label": result.claimed == null ? null : given(result.claimed),
    "Made up of": result.decision === "mixture" ? result.components.map(part).join(", ") : null,
    "Answered by": `Version ${result.version}`,
    "Result number": String(result.result),
  };
  const notes = Object.fromEntries(notesOf(result).map(([name, cell]) => [name, given(cell)]));
  const content = [
    actions(resultBadges(result), marksOf(result)),
    valuesOf(report, result),
    notices(flagsOf(result)),
    h("div", { class: "pair" }, terms("facts", facts), terms("facts", notes)),
    historyOf(result),
  ];
  return dialog({
    heading: result.id,
    content: h("div", { class: "stack result-details" }, content),
    isWide: true,
  });
}
