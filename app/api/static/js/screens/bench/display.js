// What the bench shows of a scan, large enough to read from a metre away.

import { largeFigures, targetFigures } from "../../parts/answers/figures.js";
import { inReadingOrder } from "../../parts/answers/list.js";
import { flagsOf, pictureOf } from "../../parts/answers/outcomes.js";
import { intervalText, valueText } from "../../parts/answers/values.js";
import { h } from "../../parts/dom.js";
import { withUnit } from "../../parts/format.js";
import { badge } from "../../parts/layout.js";
import { notices } from "../../parts/messages.js";
import { named, numeric, pagedTable, plain } from "../../parts/table.js";
import { inScreenWords } from "../../parts/words.js";
import { benchOutcome, NO_RESULT, outcomeOfAll, worstFirst } from "./outcome.js";

const PAGE_ROWS = 100;

export const outcomeBadge = (outcome) => badge([pictureOf(outcome), outcome.word], outcome.tone);

function sign(outcome) {
  const { word, tone, line, isDecided } = outcome;
  const parts = [pictureOf(outcome), h("strong", {}, word), line && h("p", {}, line)];
  const element = h("div", { class: `sign ${tone} ${isDecided ? "decided" : ""}` }, parts);
  element.style.setProperty("--letters", word.length);
  return element;
}

const panel = (content, outcome) =>
  h("div", { class: "panel" }, h("div", { class: "values" }, content), outcome && sign(outcome));

/** The answers and the skipped rows of a scan, each as { name, answer, outcome }. */
function rowsOf(asked) {
  const skipped = asked.reply.skipped.map(({ id }) => ({ name: id, outcome: NO_RESULT }));
  const answered = inReadingOrder(asked).map((answer) => {
    return { name: answer.id, answer, outcome: benchOutcome(answer, asked.isOutOfControl) };
  });
  return [...skipped, ...answered];
}

function rowTable({ targets }, rows) {
  const values = Object.entries(targets).map(([name, { unit, classes }]) =>
    (classes ? named : numeric)(withUnit(name, unit), ({ answer }) => {
      const own = answer?.targets[name];
      return own && [valueText(own), own.interval && h("small", {}, intervalText(own))];
    }),
  );
  const columns = [
    named("Sample", ({ name }) => name),
    plain("Result", ({ outcome }) => [
      outcomeBadge(outcome),
      outcome.also && h("small", {}, outcome.also.word),
    ]),
    values,
  ];
  const sorted = rows.toSorted((a, b) => worstFirst(a.outcome, b.outcome));
  const element = h(
    "div",
    { class: "stack rows" },
    pagedTable("Scans", columns, sorted, PAGE_ROWS),
  );
  element.style.setProperty("--targets", values.length);
  return element;
}

/** A scan's name, its first value and its outcome, which has none while it is awaited. */
export function summaryOf(scan) {
  if (!scan.asked) return { name: scan.name, outcome: scan.error && NO_RESULT };
  const rows = rowsOf(scan.asked);
  if (rows.length > 1) {
    const outcomes = rows.map((row) => row.outcome);
    return { name: scan.name, outcome: outcomeOfAll(outcomes, scan.asked.isOutOfControl) };
  }
  const [{ name, answer, outcome }] = rows;
  const own = Object.values(answer.targets)[0];
  const unit = own.value !== null && own.unit && ` ${own.unit}`;
  // A lone row with no name of its own is known by its file.
  return { name: name === "0" ? scan.name : name, value: [valueText(own), unit], outcome };
}

export function scanPanel(scan) {
  const { asked, error } = scan;
  const { outcome } = summaryOf(scan);
  const reason = (words, attributes) =>
    panel(h("p", { class: "reason", ...attributes }, words), outcome);
  if (error) return reason(inScreenWords(error.message), { role: "alert" });
  if (!asked) return reason("Working…");
  const { report, reply, answers } = asked;
  const remarks = (flags) => notices([...flags, ...reply.warnings], reply.skipped);
  if (answers.length + reply.skipped.length > 1)
    return panel([rowTable(report, rowsOf(asked)), remarks([])], outcome);
  const figures = targetFigures(asked, answers[0]);
  return panel([largeFigures(figures), remarks(flagsOf(answers[0]))], outcome);
}
