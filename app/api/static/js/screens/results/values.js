// A recorded result's values beside the laboratory's, each in the unit of its own time.

import { isUnidentified, outcomeBadges, outcomeOf } from "../../parts/answers/outcomes.js";
import { inUnit, valueText } from "../../parts/answers/values.js";
import { given, predicted } from "../../parts/format.js";
import { badge } from "../../parts/layout.js";

/** An identification has no targets of its own: it names a class of the model's first. */
export const targetsOf = (result, report) =>
  result.targets ?? { [report.target]: { value: result.identity, verdict: "ok", isClass: true } };

const hasClasses = ({ value, probabilities, isClass }) =>
  Boolean(isClass || probabilities) || typeof value === "string";

export function answerText(answer) {
  return answer?.value == null ? given(null) : inUnit(valueText(answer), answer.unit);
}

/** The latest { value, unit } that the laboratory gave. */
export const referenceOf = ({ reference_history: sent }, name) =>
  sent.findLast(({ target }) => target === name);

export const referenceText = ({ value, unit }, answer) =>
  inUnit(given(value), unit ?? answer?.unit);

/** The answer less the laboratory's value, or whether two classes agree. Null if they do not compare. */
export function differenceText(answer, reference) {
  if (answer?.value == null || isUnidentified(answer) || !reference) return null;
  if (hasClasses(answer)) {
    return String(answer.value) === String(reference.value) ? "Agrees" : badge("Differs", "bad");
  }
  const isOtherUnit = reference.unit && answer.unit && reference.unit !== answer.unit;
  if (isOtherUnit || typeof reference.value !== "number") return null;
  const difference = answer.value - reference.value;
  const text = predicted(difference, answer.interval);
  return difference > 0 && /[1-9]/.test(text) ? `+${text}` : text;
}

/** A void result shows no outcome, lest it be taken for one that counts. */
export const resultBadges = (result) =>
  result.void ? badge("Void", "quiet") : outcomeBadges(outcomeOf(result));

const isCorrection = (change) => Object.keys(change.new).some((name) => name !== "void");

export function marksOf(result) {
  const marks = [
    result.check && badge("Check sample"),
    result.candidate && badge("Candidate", "warn"),
    result.n_replicates > 1 && badge(`Mean of ${result.n_replicates}`, "quiet"),
    result.in_training && badge("In the model", "quiet"),
    result.history.some(isCorrection) && badge("Corrected", "quiet"),
  ];
  return marks.filter(Boolean);
}

export const notesOf = ({ notes = {} }) => Object.entries(notes).filter(([, cell]) => cell != null);
