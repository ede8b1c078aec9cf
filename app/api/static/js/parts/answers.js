// Predictions in a table or on a card. A value that is not to be trusted never looks like one that is.

import { h } from "./dom.js";
import { given, predicted } from "./format.js";
import { badge } from "./layout.js";

const status = (word, tone, line, picture) => ({ word, tone, line, picture });

const VERDICTS = {
  ok: status("OK", "good", "The sample is like the known ones."),
  flagged: status("Flagged", "warn", "Read why it is flagged before you use the answer."),
  imprecise: status(
    "Imprecise",
    "warn",
    "The sample is ordinary, but the answer is too uncertain to use.",
  ),
  outlier: status(
    "Outlier",
    "bad",
    "The model cannot vouch for this sample. Do not use an answer in brackets.",
    "ban",
  ),
  unusable: status("Unusable", "bad", "No answer can be computed for this sample.", "ban"),
};
const DECISIONS = {
  identified: status("Identified", "good", "One known substance fits."),
  ambiguous: status(
    "Ambiguous",
    "warn",
    "The best hit is likely, but the spectrum does not prove it.",
  ),
  mixture: status("Mixture", "warn", "Several substances explain the spectrum better than one."),
  unknown: status("Unknown", "bad", "No known substance fits."),
};
const CONFORMITIES = {
  pass: status("Pass", "good", "The whole interval is within the specification."),
  fail: status("Fail", "bad", "A whole interval is outside the specification."),
  undecided: status(
    "Undecided",
    "warn",
    "Ask the reference method whether it passes.",
    "circle-question-mark",
  ),
};

/** A prediction's own list lacks the flags of its further targets. */
export function flagsOf({ flags, targets = {} }) {
  const all = [flags, ...Object.values(targets).map((one) => one.flags)].flat();
  return [...new Map(all.map((flag) => [flag.detail, flag])).values()];
}

const isFlagged = (answer) => flagsOf(answer).length > 0;
export const needsLook = (answer) =>
  answer.verdict !== "ok" || isFlagged(answer) || (answer.conformity ?? "pass") !== "pass";

const verdictOf = (answer) =>
  VERDICTS[answer.verdict === "ok" && isFlagged(answer) ? "flagged" : answer.verdict];

/** A spectrum that is not of one known substance has no class, whichever is nearest. */
export const isUnidentified = ({ decision, verdict }) =>
  Boolean(decision) && decision !== "identified" && verdict !== "ok" && verdict !== "unusable";

/** How far to trust a prediction or an identification, as { word, tone, line }. */
export function statusOf(answer) {
  const isNamed = answer.decision === "identified" && verdictOf(answer) === VERDICTS.ok;
  const isDecided = !answer.targets || isNamed || isUnidentified(answer);
  return answer.decision && isDecided ? DECISIONS[answer.decision] : verdictOf(answer);
}

/** Whether an answer meets its specification, in the same form; undefined if it has none. */
export const conformityOf = ({ conformity }) => CONFORMITIES[conformity];

export const statusBadge = ({ word, tone }) => badge(word, tone);
export const conformityBadge = (answer) => answer.conformity && statusBadge(conformityOf(answer));

/** In brackets too, which show where colour does not. */
function trusted({ verdict }, text) {
  const isDistrusted = ["imprecise", "outlier"].includes(verdict);
  return isDistrusted ? h("span", { class: "distrusted" }, `(${text})`) : text;
}

export function valueText(answer) {
  const { value, interval, probabilities } = answer;
  if (isUnidentified(answer)) return "Not identified";
  const isNumeric = typeof value === "number" && !probabilities;
  return trusted(answer, isNumeric ? predicted(value, interval) : given(value));
}

export function intervalText(answer) {
  const { interval } = answer;
  return interval && trusted(answer, interval.map((end) => predicted(end, interval)).join(" to "));
}
