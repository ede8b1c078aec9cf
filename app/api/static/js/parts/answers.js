// Predictions in a table or on a card. A value that is not to be trusted never looks like one that is.

import { h } from "./dom.js";
import { given, listSome, predicted, sentence, withUnit } from "./format.js";
import { badge, folded, hint } from "./layout.js";
import { inScreenWords } from "./words.js";
import { named, numeric, prose } from "./table.js";

const TONES = { ok: "good", identified: "good", outlier: "bad", unknown: "bad" };

export const isFlagged = ({ flags }) => flags.length > 0;
export const needsLook = (answer) => answer.verdict !== "ok" || isFlagged(answer);

export function verdictBadge(answer) {
  const { verdict } = answer;
  return verdict === "ok" && isFlagged(answer)
    ? badge("flagged", "warn")
    : badge(verdict, TONES[verdict] ?? "warn");
}

export const decisionBadge = ({ decision }) => badge(decision, TONES[decision] ?? "warn");

/** In brackets too, which show where colour does not. */
export function trusted({ verdict }, text) {
  const isDistrusted = ["imprecise", "outlier"].includes(verdict);
  return isDistrusted ? h("span", { class: "distrusted" }, `(${text})`) : text;
}

export function valueText(answer) {
  const { value, interval, probabilities } = answer;
  const isNumeric = typeof value === "number" && !probabilities;
  return trusted(answer, isNumeric ? predicted(value, interval) : given(value));
}

export function intervalText(answer) {
  const { interval } = answer;
  return interval && trusted(answer, interval.map((end) => predicted(end, interval)).join(" to "));
}

/** A column for each target of a report. `below(row, name)` gives a second line for its cell. */
export function targetColumns({ targets }, below) {
  return Object.entries(targets).map(([name, { unit, classes }]) => {
    function cell(row) {
      const answer = row.targets?.[name];
      return [answer ? valueText(answer) : given(row.identity), h("small", {}, below(row, name))];
    }
    return (classes ? named : numeric)(
      withUnit(name, unit),
      cell,
      (row) => row.targets?.[name]?.value,
    );
  });
}

/** The first flag by name, which unfolds to all of them in full. */
function flagList({ flags }) {
  const names = [...new Set(flags.map(({ code }) => sentence(code)))];
  const details = flags.map(({ detail }) => hint(inScreenWords(detail)));
  return flags.length > 0 && folded(listSome(names, 1), details);
}

export const verdictColumn = prose(
  "Verdict",
  (one) => [(one.targets ? verdictBadge : decisionBadge)(one), flagList(one)],
  (one) => `${one.verdict} ${one.flags.length}`,
);
