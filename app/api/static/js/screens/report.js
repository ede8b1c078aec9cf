// The report of a fit.

import { notices } from "../parts/messages.js";
import { perTarget } from "../parts/scores.js";
import { importanceCard, selectionCards, spectraCard } from "./report/features.js";
import { candidatesCard, methodCard } from "./report/method.js";
import { errorCard, targetsCard, validationCards } from "./report/validation.js";

export function reportScreen(report) {
  function cardsOf(target) {
    const own = { ...report, ...report.targets[target], target };
    return [
      errorCard(own),
      notices(report.warnings, report.skipped),
      validationCards(own),
      spectraCard(report, target),
      importanceCard(report, target),
      selectionCards(own),
      methodCard(own),
      candidatesCard(own),
    ];
  }
  return {
    content: [targetsCard(report), perTarget("Report on", Object.keys(report.targets), cardsOf)],
  };
}
