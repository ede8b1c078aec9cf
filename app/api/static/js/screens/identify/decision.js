// What a spectrum was found to be, in the laboratory's words.

import { answerCard } from "../../parts/answers/card.js";
import { decisionOf, outcomeOf } from "../../parts/answers/outcomes.js";
import { h } from "../../parts/dom.js";
import { count, given } from "../../parts/format.js";
import { amountUnit, partFigures, partsLine, partsList, partText } from "./parts.js";

const MOST_NAMES = 3;
const SHORT_NAME = 14;

const fitting = ({ hits }) => hits.filter(({ fits }) => fits).map(({ name }) => given(name));

/** What it is, in a few words. Only an identity stands without brackets. */
export function substanceText(answer) {
  const kind = decisionOf(answer);
  if (kind === "identified") return given(answer.identity);
  if (kind === "mixture") return count(answer.components.length, "part");
  if (kind === "unknown" || kind === "unusable") return given(null);
  const names = fitting(answer);
  return `(${names.slice(0, MOST_NAMES).join(" or ")}${names.length > MOST_NAMES ? " or others" : ""})`;
}

function identityFigure(answer, { classes }) {
  const kind = decisionOf(answer);
  const none = classes.length === 1 ? `Not ${given(classes[0])}` : "Not identified";
  const [label, value] = {
    identified: ["Identified as", substanceText(answer)],
    several: ["Could be", substanceText(answer)],
    ambiguous: ["Most like", substanceText(answer)],
    unknown: ["Identity", none],
  }[kind] ?? ["Identity", "Not identified"];
  const size = value.length > 2 * SHORT_NAME ? "very-long" : value.length > SHORT_NAME && "long";
  return { label, value: h("span", { class: size }, value), isName: true };
}

export function decisionCard({ report, isOutOfControl }, answer) {
  const outcome = outcomeOf(answer, isOutOfControl);
  const parts = answer.components ?? [];
  if (answer.decision === "mixture" && parts.length) {
    // The figures show that it is a mixture, so only worse news is spelled out.
    const line = [outcome.tone === "bad" && `${outcome.line} `, partsLine(answer, report)];
    return answerCard(answer, { ...outcome, line }, partFigures(answer, report));
  }
  const isAlone = parts.length === 1 && parts[0].name === answer.identity;
  const figures = [identityFigure(answer, report)];
  if (isAlone && parts[0].amount !== null) {
    figures.push({ label: "Amount", value: partText(parts[0], answer), unit: amountUnit(report) });
  }
  const listed = parts.length > 0 && !isAlone && partsList(answer, report);
  return answerCard(answer, outcome, figures, listed);
}
