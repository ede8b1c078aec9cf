// The answer of a report: the error to expect, and whether it is small enough.
// Here and in the files beside it, a `report` is the model's with the fields of one target.

import { h } from "../../parts/dom.js";
import { count, given, listSome, number, time, whole, withUnit } from "../../parts/format.js";
import { card, stack } from "../../parts/layout.js";
import { notice, notices } from "../../parts/messages.js";
import { errorText, inUnit } from "../../parts/scores.js";
import { named, numeric, plain, table } from "../../parts/table.js";
import { importanceCard, spectraCard } from "./features.js";
import { classesCard, errorCard, fails, fitnessCard, verdict } from "./findings.js";
import { isHeldOut, isLibrary } from "./kinds.js";
import { agreement } from "./validation.js";

const MOST_NAMES = 6;

function adjustmentNotice({ instrument, bias, n_samples: total, since }, { unit }) {
  const change = `${bias > 0 ? "lowered" : "raised"} by ${inUnit(number(Math.abs(bias), 3), unit)}`;
  const basis = `the bias found in ${count(total, "sample")} since ${time(since)}`;
  return notice(`Answers${instrument ? ` on ${instrument}` : ""} are ${change}, ${basis}.`, "info");
}

export function summaryView(report) {
  const { warnings, skipped, adjustments, target, targets, spectrum } = report;
  const adjusted = adjustments.filter((one) => one.target === target);
  // A library's own card says what its warning would.
  const told = warnings.filter(({ code }) => !(code === "library" && isLibrary(report)));
  // One target's verdict must not pass for the whole model's.
  const failing = Object.keys(targets).filter(
    (one) => one !== target && fails(targets[one].fitness),
  );
  const remarks = stack(
    failing.length > 0 && notice(`Not fit for purpose: ${listSome(failing, MOST_NAMES)}.`),
    told.length + skipped.length > 0 && notices(told, skipped),
    adjusted.map((one) => adjustmentNotice(one, report)),
  );
  remarks.classList.add("remarks");
  const picture = isHeldOut(report) ? agreement : spectrum ? spectraCard : importanceCard;
  return h(
    "div",
    { class: "summary fills" },
    h("div", { class: "findings" }, errorCard(report), fitnessCard(report), classesCard(report)),
    stack(remarks, picture(report)),
  );
}

export function targetsView(reports) {
  const columns = [
    named("Target", ({ target, unit }) => withUnit(target, unit)),
    numeric("Samples", (one) => whole(one.n_samples)),
    numeric("Typical error", (one) => errorText(isHeldOut(one) ? one.validation : null)),
    reports.some((one) => one.tuned_pls) && numeric("Tuned PLS", (one) => errorText(one.tuned_pls)),
    numeric("R²", (one) => number(one.validation?.r2)),
    numeric("RPD", (one) => number(one.fitness?.rpd, 3)),
    numeric("Allowed error", (one) => given(one.allowed_error)),
    plain("Fitness", (one) => one.fitness && verdict(one.fitness)),
  ];
  return card("Targets", table("Each target's error", columns, reports));
}
