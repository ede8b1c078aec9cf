// Predicting samples: from files, pasted, or typed in.

import { listAndDetail } from "../parts/answer-list.js";
import { answeringScreen } from "../parts/answering.js";
import { needsLook } from "../parts/answers.js";
import { h } from "../parts/dom.js";
import { hint, later } from "../parts/layout.js";
import { linkHere } from "../routes.js";
import { predictionCard } from "./predict/answer.js";
import { imageView } from "./predict/image.js";
import { neighboursCard } from "./predict/neighbours.js";
import { predictOptions } from "./predict/options.js";
import { holdsKnownValues, scoreView } from "./predict/score.js";
import { listColumns, wholeTable } from "./predict/table.js";
import { typedForm } from "./predict/typed.js";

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
  const allWell = asked.answers[0].conformity ? "All pass." : "All are OK.";
  const columns = listColumns(asked.report);
  return listAndDetail(asked, { noun: "prediction", columns, needsLook, allWell, detail });
}

const views = (asked) => ({
  Image: asked.reply.shape && (() => imageView(asked)),
  Answers: () => answersView(asked),
  Table: asked.answers.length > 1 && (() => wholeTable(asked)),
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
