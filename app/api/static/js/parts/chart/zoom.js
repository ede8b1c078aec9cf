// The part of a chart that is in view. A view is { x, y }: two ranges, of which y may be absent.

import { extent, isWithin, padded } from "./axes.js";

const MOST_MAGNIFIED = 1e6;

const size = ([low, high]) => high - low;

/** The ranges to draw. Whatever the view leaves open is fitted to what can be seen in it. */
export function rangesOf({ curves, dots, limits }, view) {
  const along = (side, points) => points.map((one) => one[side]).filter((value) => value != null);
  const ends = (values) => (values.length ? extent(values) : []);
  const xs = [...curves.flatMap(({ x }) => ends(x)), ...along("x", [...dots, ...limits])];
  const x = view?.x ?? padded(extent(xs), dots.length ? 0.04 : 0);
  const heights = (curve) => curve.y.filter((y, i) => y != null && isWithin(curve.x[i], x));
  const seen = dots.filter((dot) => isWithin(dot.x, x));
  const ys = [...curves.map(heights).flatMap(ends), ...along("y", [...seen, ...limits])];
  // Between two channels there is nothing to fit the height to.
  if (view && !view.y && !ys.length) return { ...rangesOf({ curves, dots, limits }), x };
  return { x, y: view?.y ?? padded(extent(ys), 0.06) };
}

/** Zooming stops long before the ticks would run out of digits. */
export function canShow(content, view) {
  const whole = rangesOf(content);
  return ["x", "y"].every(
    (side) => !view[side] || size(view[side]) * MOST_MAGNIFIED > size(whole[side]),
  );
}

/** A view round a point that is `factor` times as wide as `ranges`; null if that shows all. */
export function viewAround(content, ranges, point, factor) {
  const whole = rangesOf(content);
  const sides = content.dots.length && !content.wholeX ? ["x", "y"] : ["x"];
  const width = (side) => Math.min(size(whole[side]), factor * size(ranges[side]));
  function around(side) {
    const [low, high] = whole[side];
    const from = Math.max(low, Math.min(high - width(side), point[side] - width(side) / 2));
    return [side, [from, from + width(side)]];
  }
  const showsAll = sides.every((side) => width(side) > 0.999 * size(whole[side]));
  return showsAll ? null : Object.fromEntries(sides.map(around));
}
