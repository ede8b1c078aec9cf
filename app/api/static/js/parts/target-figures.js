// A prediction's targets as large figures: each value with its interval and its specification.

import { conformityBadge, intervalText, isUnidentified, valueText } from "./answers.js";
import { h } from "./dom.js";
import { count, given, number, percent } from "./format.js";

export const USUAL_CONFIDENCE = 0.95;
/** The share of the drawing that is left free at each end. */
const MARGIN = 0.12;

export function limitsText([low, high]) {
  if (low === null) return `at most ${given(high)}`;
  return high === null ? `at least ${given(low)}` : `${given(low)} to ${given(high)}`;
}

/** The interval, drawn over the range that the specification allows. */
function gauge({ value, interval, specification }) {
  const points = [...interval, ...specification].filter((point) => point !== null);
  const [least, most] = [Math.min(...points), Math.max(...points)];
  const place = (point) => MARGIN + ((1 - 2 * MARGIN) * (point - least)) / (most - least || 1);
  function part(name, [from, to]) {
    const element = h("span", { class: name });
    element.classList.toggle("open-below", from === null);
    element.classList.toggle("open-above", to === null);
    element.style.left = `${100 * (from === null ? 0 : place(from))}%`;
    element.style.right = `${100 * (to === null ? 0 : 1 - place(to))}%`;
    return element;
  }
  const parts = [
    part("allowed", specification),
    part("interval", interval),
    part("point", [value, value]),
  ];
  return h("span", { class: "gauge", "aria-hidden": "true" }, parts);
}

function amountLines(answer, confidence, scans) {
  const { interval, specification, spread } = answer;
  const apart = spread == null ? "" : `, spread ${number(spread, 2)}`;
  return [
    interval && [
      h("span", { class: "range" }, intervalText(answer)),
      ` ${percent(confidence)} interval`,
    ],
    specification && `Specified: ${limitsText(specification)}`,
    scans && `${count(scans, "scan")}${apart}`,
  ];
}

/** A library's and a single class's shares say only which substances fit, so they are no chances. */
export const hasProbabilities = ({ identification, targets }, name) =>
  !identification?.predicts && targets[name].classes?.length > 1;

function classLines(report, name, answer, scans) {
  const { value, verdict, probabilities, novelty } = answer;
  const isAlone = report.targets[name].classes.length === 1;
  const isLikely = hasProbabilities(report, name) && verdict === "ok";
  return [
    isLikely && `Probability ${percent(Math.max(...Object.values(probabilities)), 0)}`,
    isAlone && novelty !== null && `Distance: ${number(novelty, 2)} × the limit`,
    !isAlone && isUnidentified(answer) && `Nearest: ${value}`,
    scans && count(scans, "scan"),
  ];
}

export function targetFigures({ report, options }, prediction) {
  const names = Object.keys(report.targets);
  const scans = prediction.n_replicates;
  return names.map((name) => {
    const answer = prediction.targets[name];
    const isName = Boolean(report.targets[name].classes);
    return {
      label: name,
      value: valueText(answer),
      unit: answer.value !== null && answer.unit,
      isName,
      mark: names.length > 1 && prediction.verdict === "ok" && conformityBadge(answer),
      lines: isName
        ? classLines(report, name, answer, scans)
        : amountLines(answer, options.confidence ?? USUAL_CONFIDENCE, scans),
      drawing: answer.verdict === "ok" && answer.interval && answer.specification && gauge(answer),
    };
  });
}
