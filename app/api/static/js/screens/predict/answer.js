// The card of one prediction.

import { answerCard } from "../../parts/answers/card.js";
import { hasProbabilities, targetFigures } from "../../parts/answers/figures.js";
import { outcomeOf } from "../../parts/answers/outcomes.js";
import { shares } from "../../parts/layout.js";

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
  const outcome = outcomeOf(prediction, asked.isOutOfControl);
  const figures = targetFigures(asked, prediction);
  return answerCard(prediction, outcome, figures, rivals(asked, prediction));
}
