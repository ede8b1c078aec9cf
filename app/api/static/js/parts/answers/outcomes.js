// The words for how far an answer can be trusted. Each is { word, tone, line }, perhaps with a
// `picture`, and a `short` word for lists.

import { h, icon } from "../dom.js";
import { given } from "../format.js";
import { badge } from "../layout.js";
import { inScreenWords } from "../words.js";

export const DO_NOT_USE = "Do not use";

const said = (word, tone, line, picture) => ({ word, tone, line, picture });
const DOUBT = "circle-question-mark";
const PICTURES = {
  good: "circle-check",
  info: "circle-check",
  warn: "triangle-alert",
  bad: "circle-x",
};

const VERDICTS = {
  ok: said("OK", "good", "The sample is like the known ones."),
  flagged: said("Flagged", "warn", "Read why it is flagged before you use the answer."),
  imprecise: said("Imprecise", "warn", "The answer is too uncertain to use."),
  outlier: said(
    "Outlier",
    "bad",
    "The model cannot vouch for this sample. Do not use an answer in brackets.",
    "ban",
  ),
  unusable: said("Unusable", "bad", "No answer can be computed for this sample.", "ban"),
};
const DECISIONS = {
  identified: said("Identified", "good", "One known substance fits the spectrum."),
  several: said("Several fit", "warn", "The spectrum does not tell them apart.", DOUBT),
  ambiguous: said("Not proven", "warn", "Confirm it by another method.", DOUBT),
  mixture: said("Mixture", "warn", "No one substance explains the spectrum.", "blend"),
  unknown: said("Unknown", "bad", "It is unlike every known substance."),
  unusable: said("Unusable", "bad", "The spectrum is blank or flat. Measure it again.", "ban"),
};
const CONFORMITIES = {
  pass: said("Pass", "good", "The whole interval is within the specification."),
  fail: said("Fail", "bad", "A whole interval is outside the specification."),
  undecided: said("Undecided", "warn", "Ask the reference method whether it passes.", DOUBT),
};
/** These flags of an identification only give the reasons for its decision. */
const REASONS = ["ambiguous", "mixture", "unknown", "unusable", "not_confirmed"];

/** A prediction's own list lacks the flags of its further targets. */
export function flagsOf({ flags, targets = {} }) {
  const all = [flags, ...Object.values(targets).map((one) => one.flags)].flat();
  return [...new Map(all.map((flag) => [flag.detail, flag])).values()];
}

/** The flags to warn of, beside the verdict. */
export const warningsOf = (answer) =>
  flagsOf(answer).filter(({ code }) => !answer.hits || !REASONS.includes(code));

const isFlagged = (answer) => warningsOf(answer).length > 0;

/** The service's sentence for one of an answer's flags, if it has that flag. */
export function reasonOf({ flags }, wanted) {
  const flag = flags.find(({ code }) => code === wanted);
  return flag && inScreenWords(flag.detail);
}

/** A spectrum that is not of one known substance has no class, whichever is nearest. */
export const isUnidentified = ({ decision, verdict }) =>
  Boolean(decision) && decision !== "identified" && verdict !== "ok" && verdict !== "unusable";

function predictionVerdict(answer) {
  const { verdict, decision } = answer;
  if (isUnidentified(answer)) return DECISIONS[decision];
  if (verdict !== "ok") return VERDICTS[verdict];
  if (isFlagged(answer)) return VERDICTS.flagged;
  return decision === "identified" ? DECISIONS.identified : VERDICTS.ok;
}

/** An identification's decision, which may also be "several" or "unusable". */
export function decisionOf({ decision, hits }) {
  if (!hits.length) return "unusable";
  const nFitting = hits.filter(({ fits }) => fits).length;
  return decision === "ambiguous" && nFitting > 1 ? "several" : decision;
}

/** Where there is a label, the verdict is about the label. */
function identificationVerdict(answer) {
  if (answer.confirmed === false) {
    const line = reasonOf(answer, "not_confirmed");
    return { word: "Label not confirmed", short: "Not confirmed", tone: "bad", line };
  }
  const line = `It is ${given(answer.claimed)}, as the label says.`;
  const own = answer.confirmed
    ? { word: "Label confirmed", short: "Confirmed", tone: "good", line }
    : DECISIONS[decisionOf(answer)];
  if (own.tone !== "good" || !isFlagged(answer)) return own;
  return { ...own, short: "Flagged", tone: "warn", line: `${own.line} Read the warning first.` };
}

const verdictOf = (answer) => (answer.hits ? identificationVerdict : predictionVerdict)(answer);

/** Whether a prediction, or its `target`, meets the specification. Only a trusted one is judged. */
export const conformityOf = (answer, target = answer) =>
  answer.verdict === "ok" ? CONFORMITIES[target.conformity] : undefined;

const isUsable = ({ hits, verdict, decision, confirmed }) =>
  hits ? confirmed !== false && ["identified", "mixture"].includes(decision) : verdict === "ok";

/**
 * The one word for an answer: pass or fail, or else its verdict. A flag is `also` told beside a
 * pass or a fail. A model that is out of control decides nothing.
 */
export function outcomeOf(answer, isOutOfControl = false) {
  const [verdict, conformity] = [verdictOf(answer), conformityOf(answer)];
  const own = conformity ? { ...conformity, also: verdict.tone !== "good" && verdict } : verdict;
  if (!isOutOfControl || !isUsable(answer)) return own;
  const line = `It reads as “${own.word}”, but the model is out of control.`;
  return said(DO_NOT_USE, "bad", line, "triangle-alert");
}

export const needsLook = ({ tone, also }) => tone !== "good" || Boolean(also);

/** No state is told by its colour alone. */
export const pictureOf = ({ tone, picture }) => icon(picture ?? PICTURES[tone]);

export const shortWord = ({ short, word }) => short ?? word;

export function outcomeBadges(outcome) {
  const one = (own) => badge(shortWord(own), own.tone);
  if (!outcome?.also) return outcome && one(outcome);
  return h("span", { class: "badges" }, one(outcome), one(outcome.also));
}
