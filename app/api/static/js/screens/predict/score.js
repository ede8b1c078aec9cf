// Scoring the predictions against the known values that came with the samples.

import { count, number, percent } from "../../parts/format.js";
import { card, hint, later, terms } from "../../parts/layout.js";
import { notices } from "../../parts/messages.js";
import { errorFigures, perTarget, scoreCards } from "../../parts/scores.js";
import { send } from "../../service/api.js";
import { requestAgain } from "../../service/batch.js";

export function holdsKnownValues({ report, reading }) {
  const { contents = {}, n_samples: total } = reading ?? {};
  const names = Object.keys(report.targets).map((name) => name.toLowerCase());
  return Object.entries(contents).some(
    ([name, column]) => names.includes(name.toLowerCase()) && column.n_missing !== total,
  );
}

function remarks(scores) {
  const { n, n_outliers: outliers, bias_significant: bias, slope_significant: slope } = scores;
  return [
    `Scored on ${count(n, "sample")}${outliers ? `, with ${count(outliers, "outlier")} among them` : ""}.`,
    bias != null && `The bias is ${bias ? "" : "not "}significant.`,
    slope && `The slope, ${number(scores.slope, 3)}, differs significantly from 1.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function scoreView(asked) {
  const { reply } = asked;
  const request = requestAgain(asked, { specification: undefined, keep: undefined }, "evaluate");
  return later(async () => {
    const { targets, warnings } = await send(request);
    const isNew = ({ detail }) => !reply.warnings.some((told) => told.detail === detail);
    const scored = Object.keys(targets).filter((name) => targets[name].n > 0);
    return perTarget("Score of", scored, (name) => {
      const scores = targets[name];
      const more = {
        SEP: scores.sep && number(scores.sep, 3),
        "In their interval": scores.coverage == null ? null : percent(scores.coverage, 0),
      };
      return [
        card(
          "Against the known values",
          terms("figures", { ...errorFigures(scores), ...more }),
          hint(remarks(scores)),
          notices(warnings.filter(isNew)),
        ),
        scores.n > 1 && scoreCards(name, scores, scores.samples),
      ];
    });
  }, "Scoring against the known values…");
}
