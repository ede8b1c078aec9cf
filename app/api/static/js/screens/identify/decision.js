// What a spectrum was found to be, in the laboratory's words.

import { answerCard } from "../../parts/answer-card.js";
import { h } from "../../parts/dom.js";
import { count, given } from "../../parts/format.js";
import { inScreenWords } from "../../parts/words.js";
import { partFigures, partsLine, partsList, partText } from "./parts.js";

const MOST_NAMES = 3;
const SHORT_NAME = 14;
const outcome = (word, tone, line, picture) => ({ word, short: word, tone, line, picture });
const DOUBT = "circle-question-mark";
const OUTCOMES = {
  identified: outcome("Identified", "good", "One known substance fits the spectrum."),
  several: outcome("Several fit", "warn", "The spectrum does not tell them apart.", DOUBT),
  likely: outcome("Not proven", "warn", "Confirm it by another method.", DOUBT),
  mixture: outcome("Mixture", "warn", "No one substance explains the spectrum.", "blend"),
  unknown: outcome("Unknown", "bad", "It is unlike every known substance."),
  unusable: outcome("Unusable", "bad", "The spectrum is blank or flat. Measure it again.", "ban"),
};
/** These flags only give the reasons for the outcome, so they are not shown as warnings too. */
const REASONS = ["ambiguous", "mixture", "unknown", "unusable", "not_confirmed"];

const warningsOf = ({ flags }) => flags.filter(({ code }) => !REASONS.includes(code));
const fitting = ({ hits }) => hits.filter(({ fits }) => fits).map(({ name }) => given(name));

function kindOf(answer) {
  if (!answer.hits.length) return "unusable";
  if (answer.decision !== "ambiguous") return answer.decision;
  return fitting(answer).length > 1 ? "several" : "likely";
}

/** The service's sentence for one of an answer's flags, if it has that flag. */
export function reasonOf({ flags }, wanted) {
  const flag = flags.find(({ code }) => code === wanted);
  return flag && inScreenWords(flag.detail);
}

/** The decision as { word, short, tone, line }. Where there is a label, it is about the label. */
export function outcomeOf(answer) {
  if (answer.confirmed === false) {
    const line = reasonOf(answer, "not_confirmed");
    return { word: "Label not confirmed", short: "Not confirmed", tone: "bad", line };
  }
  const line = `It is ${given(answer.claimed)}, as the label says.`;
  const own = answer.confirmed
    ? { word: "Label confirmed", short: "Confirmed", tone: "good", line }
    : OUTCOMES[kindOf(answer)];
  if (own.tone !== "good" || !warningsOf(answer).length) return own;
  return { ...own, short: "Flagged", tone: "warn", line: `${own.line} Read the warning first.` };
}

/** What it is, in a few words. Only an identity stands without brackets. */
export function substanceText(answer) {
  const kind = kindOf(answer);
  if (kind === "identified") return given(answer.identity);
  if (kind === "mixture") return count(answer.components.length, "part");
  if (kind === "unknown" || kind === "unusable") return given(null);
  const names = fitting(answer);
  return `(${names.slice(0, MOST_NAMES).join(" or ")}${names.length > MOST_NAMES ? " or others" : ""})`;
}

function identityFigure(answer, { classes }) {
  const kind = kindOf(answer);
  const none = classes.length === 1 ? `Not ${given(classes[0])}` : "Not identified";
  const [label, value] = {
    identified: ["Identified as", substanceText(answer)],
    several: ["Could be", substanceText(answer)],
    likely: ["Most like", substanceText(answer)],
    unknown: ["Identity", none],
  }[kind] ?? ["Identity", "Not identified"];
  const size = value.length > 2 * SHORT_NAME ? "very-long" : value.length > SHORT_NAME && "long";
  return { label, value: h("span", { class: size }, value), isName: true };
}

export function decisionCard(answer, report) {
  const { id: name, decision, identity, notes } = answer;
  const parts = answer.components ?? [];
  const card = { name, notes, status: outcomeOf(answer), flags: warningsOf(answer) };
  if (decision === "mixture" && parts.length) {
    const line = [answer.confirmed === false && card.status.line, partsLine(answer, report)];
    const status = { ...card.status, line: line.filter(Boolean).join(" ") };
    return answerCard({ ...card, status, figures: partFigures(answer) });
  }
  const isAlone = parts.length === 1 && parts[0].name === identity;
  const figures = [identityFigure(answer, report)];
  if (isAlone && parts[0].amount !== null) {
    figures.push({ label: "Amount", value: partText(parts[0], answer) });
  }
  return answerCard(
    { ...card, figures },
    parts.length > 0 && !isAlone && partsList(answer, report),
  );
}
