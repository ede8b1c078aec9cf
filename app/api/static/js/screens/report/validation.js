// How a model did on the samples that were held out from it.

import { chart } from "../../parts/chart.js";
import { confusionCard } from "../../parts/confusion.js";
import { h } from "../../parts/dom.js";
import { count, number, percent } from "../../parts/format.js";
import { card, empty, hint, later } from "../../parts/layout.js";
import { agreementCard, largestErrorsCard } from "../../parts/scores.js";
import { mistakesCard, residualsCard } from "../../parts/scores.js";
import { named, numeric, table } from "../../parts/table.js";
import { sampleLink } from "../../routes.js";
import { getPart } from "../../service/api.js";
import { isHeldOut } from "./kinds.js";

const MOST_ROWS = 12;

/** Gives a line on the validation, and then its details. */
export function describeValidation({ validation: { scheme, folds, n }, group, change }) {
  const how =
    scheme === "leave_one_out"
      ? `One ${group ? "group" : "sample"} was left out at a time`
      : `They were left out in ${folds} folds`;
  const together = group ? `, with the groups of “${group}” kept whole` : "";
  const isFresh = ["fit", "refit", undefined].includes(change?.kind);
  const choices = isFresh ? " Every choice was made again in each fold." : "";
  return [`Cross-validated on ${count(n, "sample")}.`, `${how}${together}.${choices}`];
}

/** Shows `render(samples, limits)` once the held-out predictions are read. */
function withHeldOut(report, render) {
  const { target } = report;
  if (!isHeldOut(report)) {
    return empty("ban", "Nothing was held out", `There are no held-out predictions of ${target}.`);
  }
  return later(async () => {
    const { predictions, limits } = await getPart(report, "validation", { target });
    const answered = predictions.filter(({ value }) => value !== null);
    return render(
      answered.map((one) => ({ ...one, reference: one.target })),
      limits,
    );
  });
}

const plotAndList = (plot, list) => h("div", { class: "plot-and-list fills" }, plot, list);

export function agreement(report) {
  if (report.classes) return confusionCard(report.validation.confusion);
  return withHeldOut(report, (held) => agreementCard(report, held, sampleLink));
}

export function errorsView(report) {
  return withHeldOut(report, (held) =>
    report.classes
      ? mistakesCard(held, sampleLink, MOST_ROWS)
      : plotAndList(
          residualsCard(report, held, sampleLink),
          largestErrorsCard(held, sampleLink, MOST_ROWS),
        ),
  );
}

function outlierCards(held, { t2, q }) {
  const placed = held.filter((one) => one.t2 != null && one.q != null);
  if (!placed.length || !t2 || !q) {
    const line = "This model has no T² and Q. A known sample that is odd is named under “Summary”.";
    return empty("chart-scatter", "Nothing to plot", line);
  }
  const excess = (one) => Math.max(one.t2 / t2, one.q / q);
  const dots = placed.map((one) => ({
    x: one.t2,
    y: one.q,
    tone: excess(one) > 1 ? "bad" : "main",
    title: () => [one.id, `T² ${number(one.t2, 3)}, Q ${number(one.q, 3)}`],
    link: () => sampleLink(one.id),
  }));
  const limits = [
    { x: t2, tone: "bad", text: "T² limit" },
    { y: q, tone: "bad", text: "Q limit" },
  ];
  const label = "T² against Q";
  const plot = chart({ label, xTitle: "Hotelling's T²", yTitle: "Q residual", dots, limits });
  const note = "A high T² is an extreme of the usual variation; a high Q is of another kind.";

  const ofLimit = (key, limit) => (one) => {
    const share = percent(one[key] / limit, 0);
    return one[key] > limit ? h("strong", {}, share) : share;
  };
  const columns = [
    named("Sample", ({ id }) => h("a", { href: sampleLink(id) }, id)),
    numeric("T², of its limit", ofLimit("t2", t2)),
    numeric("Q, of its limit", ofLimit("q", q)),
  ];
  const furthest = placed.toSorted((a, b) => excess(b) - excess(a)).slice(0, MOST_ROWS);
  return plotAndList(
    card(label, plot, hint(note)),
    card("Most unusual samples", table("The most unusual samples", columns, furthest)),
  );
}

export const outliersView = (report) => withHeldOut(report, outlierCards);
