// A batch's predictions in columns: a few for the list, and all of them for the table.

import { listAndDetail, wholeTable } from "../../parts/answers/list.js";
import { conformityOf, flagsOf, outcomeBadges } from "../../parts/answers/outcomes.js";
import { intervalText, linedUp, valueText } from "../../parts/answers/values.js";
import { h } from "../../parts/dom.js";
import { count, given, number, percent, withUnit } from "../../parts/format.js";
import { card } from "../../parts/layout.js";
import { named, numeric, plain } from "../../parts/table.js";
import { headingOf } from "../../parts/words.js";

function valueColumn({ report, answers }, name) {
  const { unit, classes } = report.targets[name];
  const text = (row) => valueText(row.targets[name]);
  const [kind, cell] = classes ? [named, text] : [numeric, linedUp(answers, text)];
  return kind(withUnit(name, unit), cell, (row) => row.targets[name].value);
}

/** The list has room for two targets, or for one if it is narrow. */
export function predictionList(asked, detail) {
  const names = Object.keys(asked.report.targets);
  const [first, second] = names.slice(0, 2).map((name) => valueColumn(asked, name));
  const words = `“Table” has ${names.length > 2 ? `all ${names.length}` : "both"} targets.`;
  return listAndDetail(asked, {
    noun: "prediction",
    columns: [first, second && { ...second, kind: `${second.kind} optional` }],
    allWell: asked.answers[0].conformity ? "All pass." : "All are OK.",
    remark: second && h("p", { class: `hint ${names.length > 2 ? "" : "if-narrow"}` }, words),
    detail,
  });
}

function columnsOfTarget(asked, name) {
  const { report, answers, options, isOutOfControl } = asked;
  const own = (row) => row.targets[name];
  const any = (key) => answers.some((row) => own(row)[key] != null);
  const spread = (row) => own(row).spread;
  const conformity = (row) => outcomeBadges(conformityOf(row, own(row)));
  const isJudged = Object.keys(report.targets).length > 1 && any("conformity") && !isOutOfControl;
  return [
    valueColumn(asked, name),
    any("interval") &&
      numeric(`${percent(options.confidence)} interval`, (row) => intervalText(own(row))),
    any("spread") && numeric("Spread", (row) => number(spread(row), 2), spread),
    isJudged && plain("Specification", conformity),
  ];
}

function noteColumn(name) {
  const note = ({ notes }) => notes[name];
  return named(name, (row) => given(note(row)), note);
}

export function predictionTable(asked) {
  const { report, answers, options } = asked;
  const scans = (row) => row.n_replicates;
  const flags = (row) => [...new Set(flagsOf(row).map(({ code }) => headingOf(code)))].join(". ");
  const columns = [
    options.average && numeric("Scans", scans, scans),
    ...Object.keys(report.targets).map((name) => columnsOfTarget(asked, name)),
    (options.keep ?? []).map(noteColumn),
    answers.some(flags) && plain("Flags", flags),
  ];
  return card(count(answers.length, "prediction"), wholeTable(asked, "All predictions", columns));
}
