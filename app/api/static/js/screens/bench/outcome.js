// The one word for each scan at the bench, and for several scans together.

import { conformityOf, statusOf } from "../../parts/answers.js";
import { count, whole } from "../../parts/format.js";

export const NO_RESULT = { word: "No result", tone: "bad", picture: "ban" };
const TONES_WORST_FIRST = ["bad", "warn", "info", "good"];

/**
 * Only a pass, a fail and an identity are `isDecided`, so that nothing else can be taken for one.
 * A model that is out of control decides nothing.
 */
export function outcomeOf(answer, isOutOfControl) {
  const [status, conformity] = [statusOf(answer), conformityOf(answer)];
  if (answer.verdict === "unusable") return { ...status, ...NO_RESULT };
  if (answer.verdict !== "ok") return status;
  const isDecided = conformity ? conformity.tone !== "warn" : answer.decision === "identified";
  const own = conformity ?? status;
  if (isOutOfControl) {
    const line = `It reads as “${own.word}”, but the model is out of control.`;
    return { word: "Do not use", tone: "bad", picture: "triangle-alert", line };
  }
  if (isDecided || own.tone !== "good") return { ...own, isDecided };
  return { ...own, tone: "info" };
}

export const worstFirst = (a, b) =>
  TONES_WORST_FIRST.indexOf(a.tone) - TONES_WORST_FIRST.indexOf(b.tone);

/** The word that all the scans share, or else how many need a look. */
export function outcomeOfAll(outcomes) {
  const sorted = outcomes.toSorted(worstFirst);
  const words = [...new Set(sorted.map(({ word }) => word))];
  if (words.length === 1) return { ...sorted[0], line: `All ${count(outcomes.length, "scan")}.` };
  const tally = (word) => `${word}: ${whole(outcomes.filter((one) => one.word === word).length)}`;
  const n = outcomes.filter(({ tone }) => tone === "bad" || tone === "warn").length;
  const line = words.map(tally).join("\n");
  return { word: `${whole(n)} to check`, tone: sorted[0].tone, picture: "triangle-alert", line };
}
