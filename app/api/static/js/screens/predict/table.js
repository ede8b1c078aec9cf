// A batch's predictions in columns: a few for the list, and all of them for the table.

import { inReadingOrder, PAGE_ROWS } from "../../parts/answer-list.js";
import {
  conformityBadge,
  conformityOf,
  flagsOf,
  intervalText,
  statusBadge,
  statusOf,
  valueText,
} from "../../parts/answers.js";
import { h } from "../../parts/dom.js";
import { count, given, number, percent, withUnit } from "../../parts/format.js";
import { card } from "../../parts/layout.js";
import { named, numeric, pagedTable, plain, prose } from "../../parts/table.js";
import { headingOf } from "../../parts/words.js";

const MOST_LISTED_TARGETS = 2;

function valueColumn([name, { unit, classes }]) {
  const answer = (row) => row.targets[name];
  const kind = classes ? named : numeric;
  return kind(
    withUnit(name, unit),
    (row) => valueText(answer(row)),
    (row) => answer(row).value,
  );
}

/** Pass or fail, unless the verdict leaves nothing to judge. A flag shows beside either. */
function resultBadges(answer) {
  const outcome = answer.verdict === "ok" && conformityOf(answer);
  const isPlain = outcome && statusOf(answer).tone === "good";
  return h(
    "span",
    { class: "badges" },
    outcome && statusBadge(outcome),
    !isPlain && statusBadge(statusOf(answer)),
  );
}

const resultOrder = (answer) => `${answer.conformity} ${statusOf(answer).word}`;

const optionalAfterFirst = (column, place) =>
  place ? { ...column, kind: `${column.kind} optional` } : column;

export const listColumns = ({ targets }) => [
  Object.entries(targets).slice(0, MOST_LISTED_TARGETS).map(valueColumn).map(optionalAfterFirst),
  plain("Result", resultBadges, resultOrder),
];

function columnsOfTarget({ answers, options }, target, isOneOfSeveral) {
  const [name] = target;
  const any = (key) => answers.some((row) => row.targets[name][key] != null);
  const cell = (make) => (row) => make(row.targets[name]);
  return [
    valueColumn(target),
    any("interval") && numeric(`${percent(options.confidence)} interval`, cell(intervalText)),
    any("spread") &&
      numeric(
        "Spread",
        cell(({ spread }) => number(spread, 2)),
        cell(({ spread }) => spread),
      ),
    isOneOfSeveral && any("conformity") && plain("Specification", cell(conformityBadge)),
  ];
}

export function wholeTable(asked) {
  const { report, answers, options } = asked;
  const targets = Object.entries(report.targets);
  const flags = (row) => [...new Set(flagsOf(row).map(({ code }) => headingOf(code)))].join(". ");
  const columns = [
    named(
      "Sample",
      ({ id }) => id,
      ({ id }) => id,
    ),
    plain("Result", resultBadges, resultOrder),
    options.average &&
      numeric(
        "Scans",
        (row) => row.n_replicates,
        (row) => row.n_replicates,
      ),
    ...targets.map((target) => columnsOfTarget(asked, target, targets.length > 1)),
    (options.keep ?? []).map((name) =>
      named(
        name,
        ({ notes }) => given(notes[name]),
        ({ notes }) => notes[name],
      ),
    ),
    answers.some(flags) && prose("Flags", flags),
  ];
  const rows = pagedTable("All predictions", columns, inReadingOrder(asked), PAGE_ROWS);
  return card(count(answers.length, "prediction"), h("div", { class: "stack rows whole" }, rows));
}
