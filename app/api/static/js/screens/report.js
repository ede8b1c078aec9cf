// The report of a fit: how good the model is, and then, on request, why.

import { linkButton, views } from "../parts/controls.js";
import { h, icon, show } from "../parts/dom.js";
import { stack } from "../parts/layout.js";
import { targetMenu } from "../parts/scores.js";
import { modelLink } from "../routes.js";
import { currentOf } from "../service/listing.js";
import { importanceView, selectionView } from "./report/features.js";
import { isHeldOut } from "./report/kinds.js";
import { methodView } from "./report/method.js";
import { summaryView, targetsView } from "./report/summary.js";
import { errorsView, outliersView } from "./report/validation.js";
import { dossierButton } from "./versions/files.js";

function toolsOf(report) {
  const { model, status } = report;
  const refit = modelLink(model, "refit", { version: currentOf(model)?.candidate });
  const isCandidate = status === "candidate";
  return [
    linkButton([icon("refresh-cw"), "Fit again"], refit),
    dossierButton(report, { class: !isCandidate && "primary" }),
    isCandidate &&
      linkButton([icon("stamp"), "Compare and release"], modelLink(model, "versions"), "primary"),
  ];
}

export function reportScreen(report) {
  const names = Object.keys(report.targets);
  /** The model's report, with the fields of one target. The warnings stay those of all. */
  const about = (target) => {
    return { ...report, ...report.targets[target], target, warnings: report.warnings };
  };
  const ofAny = (test) => names.map(about).some(test);
  const redraws = [];
  let chosen = about(names[0]);

  /** A view that follows the chosen target. */
  const following = (make) => () => {
    const box = stack(make(chosen));
    redraws.push(() => show(box, make(chosen)));
    return box;
  };
  function choose(target) {
    chosen = about(target);
    for (const redraw of redraws) redraw();
  }
  const makers = {
    Summary: following(summaryView),
    "All targets": names.length > 1 && (() => targetsView(names.map(about))),
    Errors: ofAny(isHeldOut) && following(errorsView),
    Outliers: ofAny(isHeldOut) && following(outliersView),
    [report.spectrum ? "Spectra" : "Importance"]: following(importanceView),
    Selection: ofAny(({ selection }) => selection.length) && following(selectionView),
    Method: following(methodView),
  };
  const menu = names.length > 1 && targetMenu("Report on", names, choose);
  const content = h("div", { class: "stack report" }, views("Parts of the report", makers, menu));
  return { content, tools: toolsOf(report) };
}
