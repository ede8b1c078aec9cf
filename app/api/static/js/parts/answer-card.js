// One sample's answer, large: its values, whether it passes, and how far to trust it.

import { h, icon } from "./dom.js";
import { given } from "./format.js";
import { hint, spread } from "./layout.js";
import { notices } from "./messages.js";

const PICTURES = {
  good: "circle-check",
  info: "circle-check",
  warn: "triangle-alert",
  bad: "circle-x",
};

/** The picture of a { tone, picture }, so that no state is told by its colour alone. */
export const pictureOf = ({ tone, picture }) => icon(picture ?? PICTURES[tone] ?? "info");

function figure({ label, value, unit, mark, lines = [], drawing, isName }) {
  const large = [value, unit && h("span", { class: "unit" }, ` ${unit}`)];
  const small = lines.filter(Boolean).map((line) => h("small", {}, line));
  const shown = h("span", { class: `value ${isName ? "name" : ""}` }, large);
  shown.style.setProperty("--letters", shown.textContent.length);
  return h(
    "div",
    {},
    h("dt", {}, label, mark),
    h("dd", {}, shown, h("div", { class: "lines" }, small, drawing)),
  );
}

/** Each figure is { label, value, unit, lines }, perhaps with a `mark` and a `drawing`. */
export function largeFigures(figures) {
  const size = figures.length > 4 ? "many" : figures.length > 1 ? "several" : "one";
  return h("dl", { class: `figures large ${size}` }, figures.map(figure));
}

/** `status` and `outcome` are { word, tone, line }: the verdict, and pass or fail if there is one. */
export function answerCard({ name, figures, status, outcome, flags, notes = {} }, ...more) {
  const kept = Object.entries(notes).map(([column, cell]) => `${column}: ${given(cell)}`);
  const stamp = (one) => h("p", { class: `stamp ${one.tone}` }, pictureOf(one), one.word);
  const line = [outcome && h("strong", {}, `${status.word}. `), status.line, " ", outcome?.line];
  return h(
    "section",
    { class: `card answer ${(outcome ?? status).tone}`, "aria-label": `Sample ${name}` },
    spread(h("h2", {}, name), kept.length > 0 && hint(kept.join(" · "))),
    h(
      "div",
      { class: "reading", role: "status" },
      largeFigures(figures),
      stamp(outcome ?? status),
      h("p", { class: "verdict" }, line),
    ),
    more,
    notices(flags),
  );
}
