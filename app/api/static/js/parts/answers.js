// Predictions in a table or on a card. A value that is not to be trusted never looks like one that is.

import { h } from "./dom.js";
import { given, predicted, sentence, withUnit } from "./format.js";
import { badge, folded, hint } from "./layout.js";
import { inScreenWords } from "./messages.js";
import { named, numeric, plain, prose } from "./table.js";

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
const flagWords = ({ flags }) => [...new Set(flags.map(({ code }) => sentence(code)))].join(", ");

/** In brackets too, which show where colour does not. */
export function trusted({ verdict }, text) {
  return verdict === "outlier" ? h("span", { class: "distrusted" }, `(${text})`) : text;
}

export function valueText(answer) {
  const { value, interval, probabilities } = answer;
  const isAmount = typeof value === "number" && !probabilities;
  return trusted(answer, isAmount ? predicted(value, interval) : given(value));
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

export const verdictColumn = plain(
  "Verdict",
  verdictBadge,
  (one) => `${one.verdict} ${one.flags.length}`,
);
export const flagsColumn = prose(
  "Flags",
  (one) =>
    isFlagged(one) &&
    folded(
      flagWords(one),
      one.flags.map(({ detail }) => hint(inScreenWords(detail))),
    ),
);
