// The linear axes of a chart: their ranges, ticks and titles.

import { svg } from "./dom.js";
import { number } from "./format.js";

const CHARACTER_WIDTH = 7;

export function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  return [low, values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

export function padded([low, high], share) {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = high - low > 1e-11 * size ? share * (high - low) : 0.05 * size || 1;
  return [low - margin, high + margin];
}

/** Round values, about `wanted` of them. */
function ticks([low, high], wanted, whole) {
  const rough = (high - low) / Math.max(2, wanted);
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.75 * rough);
  const step = whole ? Math.max(1, round) : round;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function scale([low, high], from, to) {
  return (value) => Math.round(10 * (from + ((value - low) / (high - low)) * (to - from))) / 10;
}

export const label = (content, x, y, anchor, more) =>
  svg("text", { x, y, "text-anchor": anchor, ...more }, content);

/** The plot's edges in pixels, the scales to and from them, and the elements that show the axes. */
export function axes({ xTitle, yTitle, xName, wholeX }, xRange, yRange, width, height) {
  const name = (value) => number(value, 12);
  const room = (values) => CHARACTER_WIDTH * Math.max(1, ...values.map((v) => name(v).length));
  const yTicks = ticks(yRange, height / 55);
  const [left, right, top, bottom] = [room(yTicks) + 32, width - 16, 6, height - 42];
  const xTicks = ticks(xRange, (right - left) / (room(ticks(xRange, 6)) + 55), wholeX);
  const [toX, toY] = [scale(xRange, left, right), scale(yRange, bottom, top)];
  const fromX = (x) =>
    xRange[0] + Math.min(1, Math.max(0, (x - left) / (right - left))) * (xRange[1] - xRange[0]);
  const elements = [
    yTicks.map((value) => [
      svg("path", { class: "grid", d: `M${left} ${toY(value)}H${right}` }),
      label(name(value), left - 8, toY(value) + 4, "end"),
    ]),
    xTicks.map((value) => [
      svg("path", { class: "axis", d: `M${toX(value)} ${bottom}v4` }),
      label((xName ?? name)(value), toX(value), bottom + 18, "middle"),
    ]),
    svg("path", { class: "axis", d: `M${left} ${bottom}H${right}` }),
    label(xTitle, (left + right) / 2, height - 5, "middle"),
    label(yTitle, -(top + bottom) / 2, 12, "middle", { transform: "rotate(-90)" }),
  ];
  return { left, right, top, bottom, toX, toY, fromX, elements };
}
