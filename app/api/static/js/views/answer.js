// One prediction: its value, and how far to trust it.

import { h } from "../dom.js";
import { given, percent, predicted } from "../format.js";
import { actions, badge, card, hint, notices, shares, terms } from "../parts.js";

const MOST_CLASSES = 8;
const VERDICTS = {
  ok: "This sample is like the known ones.",
  outlier: "This sample is unlike the known ones. Do not trust the value.",
  unusable: "No value can be computed for this sample.",
};

export function valueText({ classes }, { value, interval }) {
  return classes ? given(value) : predicted(value, interval);
}

export function intervalText({ interval }) {
  return interval?.map((end) => predicted(end, interval)).join(" to ");
}

export function answerCard(report, name, prediction, confidence) {
  const { verdict, probabilities, flags } = prediction;
  const figures = terms("figures", {
    [`Predicted ${report.target}`]: valueText(report, prediction),
    [`${percent(confidence)} interval`]: intervalText(prediction),
  });
  figures.classList.toggle("distrusted", verdict !== "ok");
  const likely = Object.entries(probabilities ?? {}).filter(([, share]) => share >= 0.0005);
  return card(
    name,
    h(
      "div",
      { class: "stack", role: "status" },
      figures,
      actions(badge(verdict, verdict), VERDICTS[verdict]),
    ),
    likely.length > 0 && shares(likely, MOST_CLASSES),
    notices(flags),
    hint(`Answered by version ${report.version} of ${report.model}.`),
  );
}
