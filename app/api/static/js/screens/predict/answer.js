// The card of one prediction.

import { answerCard } from "../../parts/answer-card.js";
import { conformityOf, flagsOf, statusOf } from "../../parts/answers.js";
import { shares } from "../../parts/layout.js";
import { hasProbabilities, targetFigures } from "../../parts/target-figures.js";

const MOST_CLASSES = 4;
const LEAST_SHOWN = 0.0005;

/** The classes between which the model wavers, if there are several. */
function rivals({ report }, { verdict, probabilities }) {
  if (!hasProbabilities(report, report.target) || !["ok", "imprecise"].includes(verdict))
    return null;
  const likely = Object.entries(probabilities).filter(([, share]) => share >= LEAST_SHOWN);
  return likely.length > 1 && shares(likely, MOST_CLASSES);
}

export function predictionCard(asked, prediction) {
  const { id: name, notes } = prediction;
  const flags = flagsOf(prediction);
  const status = statusOf(prediction);
  const outcome = prediction.verdict === "ok" ? conformityOf(prediction) : undefined;
  const figures = targetFigures(asked, prediction);
  return answerCard({ name, figures, status, outcome, flags, notes }, rivals(asked, prediction));
}
