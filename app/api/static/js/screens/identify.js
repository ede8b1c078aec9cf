// Identifying substances against a library, checking a label, and taking a mixture apart.

import { listAndDetail } from "../parts/answers/list.js";
import { columnField, eitherOr, optionGroup } from "../parts/asking/options.js";
import { answeringScreen } from "../parts/asking/screen.js";
import { field, select, suggestingField } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { named } from "../parts/table.js";
import { decisionCard, substanceText } from "./identify/decision.js";
import { hitsCard } from "./identify/hits.js";
import { partsTable } from "./identify/parts.js";

const MOST_SUGGESTIONS = 2000;
const PARTS = [
  ["", "Parts only in a mixture"],
  ...[2, 3, 5, 10].map((most) => [String(most), `Up to ${most} parts in every sample`]),
];

const substanceColumn = named(
  "Substance",
  (one) => h("span", { class: "clamped", title: substanceText(one) }, substanceText(one)),
  substanceText,
);
const hasParts = ({ answers }) =>
  answers.length > 1 && answers.some((one) => one.components?.length);

function identifications(asked) {
  const isLabelled = asked.answers.every(({ confirmed }) => confirmed);
  return listAndDetail(asked, {
    noun: "identification",
    columns: [substanceColumn],
    allWell: isLabelled ? "All labels are confirmed." : "All are identified.",
    detail: (answer, index) => [decisionCard(asked, answer), hitsCard(asked, answer, index)],
  });
}

/** One name for all the samples, or a column with each one's own. */
function labelFields({ classes }) {
  const names = (classes ?? []).slice(0, MOST_SUGGESTIONS).map(String);
  const name = suggestingField("Name on the label", names, { placeholder: "To confirm it" });
  const column = columnField("Column of the labels", { placeholder: "If each has its own" });
  eitherOr(name.input, column.input);
  return { name, column };
}

export function identifyScreen(report, context) {
  const { name, column } = labelFields(report);
  const parts = select(PARTS, "");
  return answeringScreen(report, context, {
    route: "identify",
    beside: name.element,
    options: optionGroup("Labels and mixtures", column.element, field("Look for", parts)),
    values: () => ({
      claimed: name.input.value.trim() || undefined,
      claimed_column: column.input.value.trim() || undefined,
      mixture: Number(parts.value) || undefined,
    }),
    views: (asked) => ({
      Answers: () => identifications(asked),
      Parts: hasParts(asked) && (() => partsTable(asked)),
    }),
  });
}
