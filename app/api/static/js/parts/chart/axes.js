// The linear axes of a chart: their ranges, ticks and titles.

import { svg } from "../dom.js";
import { number } from "../format.js";
import { DECIMAL } from "../numbers.js";

const CHARACTER_WIDTH = 7;

export function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  return [low, values.reduce((a, b) => Math.max(a, b), -Infinity)];
}

export const isWithin = (value, [low, high]) => value >= low && value <= high;

export function padded([low, high], share) {
  if (low > high) return [0, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const margin = high - low > 1e-11 * size ? share * (high - low) : 0.05 * size || 1;
  return [low - margin, high + margin];
}

/** About `wanted` round values, as [value, text]. Their texts have equally many decimals. */
function ticks([low, high], wanted, whole) {
  const rough = (high - low) / Math.max(2, wanted);
  const power = 10 ** Math.floor(Math.log10(rough));
  const round = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.75 * rough);
  const step = whole ? Math.max(1, round) : round;
  const decimals = Math.ceil(-Math.log10(step) - 1e-9);
  const text = (value) =>
    isWithin(decimals, [1, 5])
      ? value.toFixed(decimals).replace("-", "−").replace(".", DECIMAL)
      : number(value, 12);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => [(first + i) * step, text((first + i) * step)]);
}

/** The functions from a value to its pixel, and from a pixel to the nearest value in the range. */
function scale([low, high], from, to) {
  return [
    (value) => Math.round(10 * (from + ((value - low) / (high - low)) * (to - from))) / 10,
    (pixel) => low + Math.min(1, Math.max(0, (pixel - from) / (to - from))) * (high - low),
  ];
}

export const label = (content, x, y, anchor, more) =>
  svg("text", { x, y, "text-anchor": anchor, ...more }, content);

/** The plot's ranges, its edges in pixels, the scales between them, and the elements of the axes. */
export function axes({ xTitle, yTitle, xName, wholeX, xFalls }, ranges, { width, height }) {
  const room = (some) => CHARACTER_WIDTH * Math.max(1, ...some.map(([, text]) => text.length));
  const [top, bottom] = [8, height - (xTitle ? 40 : 24)];
  const yTicks = ticks(ranges.y, (bottom - top) / 50);
  const [left, right] = [room(yTicks) + (yTitle ? 30 : 10), width - 12];
  const named = (wanted) =>
    ticks(ranges.x, wanted, wholeX).map(([value, text]) => [value, xName?.(value) ?? text]);
  const xTicks = named((right - left) / (room(named(6)) + 55));
  const [toX, fromX] = xFalls ? scale(ranges.x, right, left) : scale(ranges.x, left, right);
  const [toY, fromY] = scale(ranges.y, bottom, top);
  const title = { class: "title" };
  const elements = [
    yTicks.map(([value, text]) => [
      svg("path", { class: "grid", d: `M${left} ${toY(value)}H${right}` }),
      label(text, left - 8, toY(value) + 4, "end", { class: "y" }),
    ]),
    xTicks.map(([value, text]) => {
      const x = Math.min(toX(value), width - room([[value, text]]) / 2);
      return [
        svg("path", { class: "axis", d: `M${toX(value)} ${bottom}v4` }),
        label(text, x, bottom + 17, "middle", { class: "x" }),
      ];
    }),
    svg("path", { class: "axis", d: `M${left} ${bottom}H${right}` }),
    label(xTitle, (left + right) / 2, height - 4, "middle", title),
    label(yTitle, -(top + bottom) / 2, 11, "middle", { ...title, transform: "rotate(-90)" }),
  ];
  return { ranges, left, right, top, bottom, toX, toY, fromX, fromY, elements };
}
