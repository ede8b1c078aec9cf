// An answer's values as large figures, each with its interval and its specification.

import { h } from "../dom.js";
import { count, limitsText, number, percent } from "../format.js";
import { conformityOf, isUnidentified, outcomeBadges } from "./outcomes.js";
import { intervalText, inUnit, valueText } from "./values.js";

export const USUAL_CONFIDENCE = 0.95;
/** The share of the drawing that is left free at each end. */
const MARGIN = 0.12;

function figure({ label, value, unit, mark, lines = [], drawing, isName }) {
  const small = lines.filter(Boolean).map((line) => h("small", {}, line));
  const shown = h("span", { class: `value ${isName ? "name" : ""}` }, inUnit(value, unit));
  shown.style.setProperty("--letters", shown.textContent.length);
  return h(
    "div",
    {},
    h("dt", {}, h("span", {}, label), mark),
    h("dd", {}, shown, h("div", { class: "lines" }, small, drawing)),
  );
}

/** Each figure is { label, value, unit, lines }, perhaps with a `mark` and a `drawing`. */
export function largeFigures(figures) {
  const size = figures.length > 4 ? "many" : figures.length > 1 ? "several" : "one";
  return h("dl", { class: `figures large ${size}` }, figures.map(figure));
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
      " ",
      h("span", { class: "level" }, `${percent(confidence)} interval`),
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

export function targetFigures({ report, options, isOutOfControl }, prediction) {
  const names = Object.keys(report.targets);
  const scans = prediction.n_replicates;
  return names.map((name) => {
    const answer = prediction.targets[name];
    const isName = Boolean(report.targets[name].classes);
    const conformity = !isOutOfControl && conformityOf(prediction, answer);
    return {
      label: name,
      value: valueText(answer),
      unit: answer.value !== null && answer.unit,
      isName,
      mark: names.length > 1 && outcomeBadges(conformity),
      lines: isName
        ? classLines(report, name, answer, scans)
        : amountLines(answer, options.confidence ?? USUAL_CONFIDENCE, scans),
      drawing: conformity && answer.interval && gauge(answer),
    };
  });
}
