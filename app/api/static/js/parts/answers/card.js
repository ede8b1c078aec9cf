// One sample's answer, large: its values, whether it passes, and how far to trust it.

import { h } from "../dom.js";
import { given } from "../format.js";
import { hint } from "../layout.js";
import { notices } from "../messages.js";
import { largeFigures } from "./figures.js";
import { pictureOf, warningsOf } from "./outcomes.js";

/** `figures` are those of `largeFigures`, and `more` goes under them. */
export function answerCard(answer, outcome, figures, more) {
  const { id, notes = {} } = answer;
  const kept = Object.entries(notes).map(([column, cell]) => `${column}: ${given(cell)}`);
  const { word, tone, line, also } = outcome;
  const isWide = figures.length > 2 || figures.some(({ mark }) => mark);
  return h(
    "section",
    { class: `card answer ${tone}`, "aria-label": `Sample ${id}` },
    h(
      "div",
      { class: `reading ${isWide ? "full-width" : ""}`, role: "status" },
      h(
        "div",
        { class: "actions spread" },
        h("h2", {}, id),
        kept.length > 0 && hint(kept.join(" · ")),
      ),
      largeFigures(figures),
      h("p", { class: `stamp ${tone}` }, pictureOf(outcome), word),
      h("p", { class: "verdict" }, line, also && [" ", h("strong", {}, also.line)]),
    ),
    more,
    notices(warningsOf(answer)),
  );
}
