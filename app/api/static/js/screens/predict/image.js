// The answers for an image, each drawn at its pixel.

import { outcomeOf } from "../../parts/answers/outcomes.js";
import { valueText } from "../../parts/answers/values.js";
import { h, show } from "../../parts/dom.js";
import { given, number, whole, withUnit } from "../../parts/format.js";
import { card, hint } from "../../parts/layout.js";
import { perTarget } from "../../parts/scores.js";

/** From dark blue to yellow, which rises evenly in lightness. */
const [DARK, LIGHT] = [
  [16, 42, 92],
  [250, 224, 84],
];
const MOST_KEYS = 12;
const GOLDEN_ANGLE = 137.5;

const mixed = (share) => `rgb(${DARK.map((dark, part) => dark + share * (LIGHT[part] - dark))})`;

function swatch(text, background) {
  const patch = h("i");
  patch.style.background = background;
  return h("span", {}, patch, text);
}

/** Gives each value's `colour`, and the `key` to them. */
function colouring({ classes }, values) {
  if (classes) {
    const names = [...new Set(values)];
    const colours = new Map(
      names.map((name, n) => [name, `hsl(${200 + n * GOLDEN_ANGLE} 60% 50%)`]),
    );
    const key = names.slice(0, MOST_KEYS).map((name) => swatch(given(name), colours.get(name)));
    return { colour: (value) => colours.get(value), key };
  }
  const [low, high] = [Math.min, Math.max].map((pick) =>
    values.reduce((a, b) => pick(a, b), values[0]),
  );
  const ramp = swatch(number(high), `linear-gradient(to right, ${mixed(0)}, ${mixed(1)})`);
  ramp.prepend(number(low));
  ramp.className = "ramp";
  return {
    colour: (value) => mixed((value - low) / (high - low || 1)),
    key: values.length > 0 && ramp,
  };
}

function imageCard({ report, reply, answers, isOutOfControl }, name) {
  const [lines, width] = reply.shape;
  // A skipped pixel has no answer, so those after it are not at their place in the list.
  const byPixel = new Map(
    answers.map((one, index) => [reply.rows?.[index][0] ?? index, one.targets[name]]),
  );
  const trusted = [...byPixel].filter(([, { verdict }]) => verdict === "ok");
  const { colour, key } = colouring(
    report.targets[name],
    trusted.map(([, { value }]) => value),
  );
  const pointed = h("p", { class: "hint", role: "status" }, "Point at a pixel to read it.");

  function onpointermove({ offsetX, offsetY, target }) {
    const line = Math.min(lines - 1, Math.floor((offsetY / target.clientHeight) * lines));
    const place = Math.min(width - 1, Math.floor((offsetX / target.clientWidth) * width));
    const answer = byPixel.get(line * width + place);
    const words = answer
      ? [valueText(answer), `, ${outcomeOf(answer, isOutOfControl).word}`]
      : "skipped";
    show(pointed, `Line ${whole(line + 1)}, pixel ${whole(place + 1)}: `, words);
  }
  const label = { role: "img", "aria-label": `${name} in each pixel` };
  const canvas = h("canvas", {
    width,
    height: lines,
    onpointermove,
    onpointerdown: onpointermove,
    ...label,
  });
  canvas.style.setProperty("--aspect", width / lines);
  const pen = canvas.getContext("2d");
  for (const [pixel, { value }] of trusted) {
    pen.fillStyle = colour(value);
    pen.fillRect(pixel % width, Math.floor(pixel / width), 1, 1);
  }
  const blank = lines * width - trusted.length;
  const legend = [
    key,
    blank > 0 && hint(`Hatched: ${whole(blank)} with no answer to trust.`),
    pointed,
  ];
  const figure = h(
    "figure",
    { class: "image" },
    canvas,
    h("figcaption", { class: "stack" }, legend),
  );
  return card(withUnit(name, report.targets[name].unit), figure);
}

export const imageView = (asked) =>
  perTarget("Image of", Object.keys(asked.report.targets), (name) => imageCard(asked, name));
