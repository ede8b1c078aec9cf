// Predicting samples: from files, pasted, or typed in.

import { answeringScreen } from "../parts/asking/screen.js";
import { typedForm } from "../parts/asking/typed.js";
import { h } from "../parts/dom.js";
import { hint, later } from "../parts/layout.js";
import { linkHere } from "../routes.js";
import { predictionCard } from "./predict/answer.js";
import { imageView } from "./predict/image.js";
import { neighboursCard } from "./predict/neighbours.js";
import { predictOptions } from "./predict/options.js";
import { holdsKnownValues, scoreView } from "./predict/score.js";
import { predictionList, predictionTable } from "./predict/table.js";

function explanation(asked, answer, index) {
  if (answer.verdict === "unusable") return null;
  // A library's answer is its best hit, which no distance explains.
  if (asked.report.identification?.predicts) {
    return hint(
      h("a", { href: linkHere("identify") }, "Identify"),
      " draws the hits over the spectrum.",
    );
  }
  return later(() => neighboursCard(asked, index), "Finding the nearest known samples…");
}

function answersView(asked) {
  const detail = (answer, index) => [
    predictionCard(asked, answer),
    explanation(asked, answer, index),
  ];
  return predictionList(asked, detail);
}

const views = (asked) => ({
  Image: asked.reply.shape && (() => imageView(asked)),
  Answers: () => answersView(asked),
  Table: asked.answers.length > 1 && (() => predictionTable(asked)),
  Score: holdsKnownValues(asked) && (() => scoreView(asked)),
});

export function predictScreen(report, context) {
  const typed = report.columns.length > 0 ? (take) => typedForm(report, take) : undefined;
  return answeringScreen(report, context, {
    route: "predict",
    ...predictOptions(report),
    typed,
    views,
  });
}
