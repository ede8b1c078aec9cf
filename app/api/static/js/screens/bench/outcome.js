// The one word for each scan at the bench, and for several scans together.

import { conformityOf, DO_NOT_USE, outcomeOf } from "../../parts/answers/outcomes.js";
import { count, whole } from "../../parts/format.js";

export const NO_RESULT = { word: "No result", tone: "bad", picture: "ban" };
const TONES_WORST_FIRST = ["bad", "warn", "info", "good"];

/** Only a pass, a fail and an identity are `isDecided`, so that nothing else can be taken for one. */
export function benchOutcome(answer, isOutOfControl) {
  const own = outcomeOf(answer, isOutOfControl);
  if (answer.verdict === "unusable") return { ...own, ...NO_RESULT };
  if (answer.verdict !== "ok" || isOutOfControl) return own;
  const isDecided = conformityOf(answer) ? own.tone !== "warn" : answer.decision === "identified";
  return isDecided || own.tone !== "good" ? { ...own, isDecided } : { ...own, tone: "info" };
}

export const worstFirst = (a, b) =>
  TONES_WORST_FIRST.indexOf(a.tone) - TONES_WORST_FIRST.indexOf(b.tone);

/** The word that all the scans share, or else how many need a look. */
export function outcomeOfAll(outcomes, isOutOfControl) {
  const sorted = outcomes.toSorted(worstFirst);
  const words = [...new Set(sorted.map(({ word }) => word))];
  if (words.length === 1) return { ...sorted[0], line: `All ${count(outcomes.length, "scan")}.` };
  const tally = (word) => `${word}: ${whole(outcomes.filter((one) => one.word === word).length)}`;
  const n = outcomes.filter(({ tone }) => tone === "bad" || tone === "warn").length;
  const line = words.map(tally).join("\n");
  // Not one of them can be used, so there is no point in checking some.
  const word = isOutOfControl ? DO_NOT_USE : `${whole(n)} to check`;
  return { word, tone: sorted[0].tone, picture: "triangle-alert", line };
}
