// The outcome of a comparison: one sentence, and both versions' figures.

import { h } from "../../parts/dom.js";
import { count, listSome, number, percent, withUnit } from "../../parts/format.js";
import { badge, terms } from "../../parts/layout.js";
import { errorFigures } from "../../parts/scores.js";
import { named, numeric, plain, table } from "../../parts/table.js";

const MOST_NAMES = 3;
const BASES = {
  samples: (n, most) => `On ${most}${count(n, "test sample")} that neither was fitted on.`,
  results: (n, most) => `On ${most}${count(n, "recorded result")} with the laboratory's values.`,
  validation: (n, most) => `In cross-validation, on ${most}${count(n, "sample")} that both have.`,
};

/** Gives { kind, picture, words, line }, from the side of the version that is not in use. */
export function verdictOf({ a, b, basis, targets }) {
  const names = Object.keys(targets);
  const sizes = new Set(names.map((name) => targets[name].n_samples));
  const most = Math.max(0, ...sizes);
  const [better, worse] = ["b", "a"].map((side) =>
    names.filter((name) => targets[name].better === side),
  );
  const some = (chosen) => listSome(chosen, MOST_NAMES);
  const where = (chosen) => (chosen.length < names.length ? `For ${some(chosen)}. ` : "");
  const [on, than] = [
    BASES[basis](most, sizes.size > 1 ? "up to " : ""),
    `than version ${a.version}`,
  ];
  const says = (kind, picture, words, line) => ({ kind, picture, words, line });
  const subject = `Version ${b.version}`;
  if (!most) {
    const line = names.length
      ? "There is no sample that both can be scored on. Drop some test samples below."
      : "They have no target in common.";
    return says("warn", "triangle-alert", `${subject} cannot be compared`, line);
  }
  if (better.length && worse.length) {
    const line = `Better for ${some(better)}, but worse for ${some(worse)}. ${on}`;
    return says("warn", "triangle-alert", `${subject} is partly worse ${than}`, line);
  }
  if (worse.length) {
    return says("bad", "circle-x", `${subject} is worse ${than}`, where(worse) + on);
  }
  if (better.length) {
    return says("good", "circle-check", `${subject} is better ${than}`, where(better) + on);
  }
  const words = `No clear difference between versions ${a.version} and ${b.version}`;
  return says("info", "scale", words, `${on} That does not show that they are equal.`);
}

const isClasses = (scores) => "accuracy" in scores;
const mainFigure = (scores) =>
  isClasses(scores) ? percent(scores.accuracy) : number(scores.rmse, 3);

const STATES = {
  current: ["In use", "good"],
  candidate: ["Candidate", "warn"],
  earlier: ["Not in use", "quiet"],
};

function panel({ version, status }, scores, unit) {
  const [main, ...more] = Object.entries(errorFigures(scores, unit));
  return h(
    "div",
    { class: "side", role: "group", "aria-label": `Version ${version}` },
    h("h3", {}, `Version ${version}`, badge(...STATES[status])),
    terms("figures lead-figure", Object.fromEntries([main])),
    terms("figures", Object.fromEntries(more)),
  );
}

function outcome({ better, n_samples: n }) {
  if (better) return better === "b" ? badge("Better", "good") : badge("Worse", "bad");
  return badge(n ? "No clear difference" : "No samples", "quiet");
}

/** Two panels for one target, or a row for each of several. */
export function figuresOf(found) {
  const rows = Object.entries(found.targets).map(([name, one]) => ({ name, ...one }));
  if (!rows.some((row) => row.n_samples)) return null;
  if (rows.length === 1) {
    const [only] = rows;
    const sides = ["a", "b"].map((side) => panel(found[side], only[side], only.unit));
    return h("div", { class: "sides" }, sides);
  }
  const measures = new Set(rows.map(({ a }) => (isClasses(a) ? "accuracy" : "typical error")));
  const column = (side) =>
    numeric(`Version ${found[side].version}${side === "a" ? ", in use" : ""}`, (row) =>
      h(row.better === side ? "strong" : "span", {}, mainFigure(row[side])),
    );
  const columns = [
    named(`Target, and its ${[...measures].join(" or ")}`, (row) => withUnit(row.name, row.unit)),
    column("a"),
    column("b"),
    plain("Outcome", outcome),
  ];
  return table("Both versions' figures", columns, rows);
}
