// The columns of the record, and what can be done with each of its rows.

import { inUnit, linedUp, valueText } from "../../parts/answers/values.js";
import { actionButton, button, menu } from "../../parts/controls.js";
import { h, icon } from "../../parts/dom.js";
import { given, time } from "../../parts/format.js";
import { unseen } from "../../parts/layout.js";
import { named, numeric, plain } from "../../parts/table.js";
import { correctResult, toggleVoid, typeReferences } from "./corrections.js";
import { showDetails } from "./details.js";
import {
  differenceText,
  marksOf,
  notesOf,
  referenceOf,
  referenceText,
  resultBadges,
  targetsOf,
} from "./values.js";

const OUTCOME = plain("Result", resultBadges);

/** The cells of one target: its value, the laboratory's, and their difference. */
function targetCells(report, results, name) {
  const answer = (result) => targetsOf(result, report)[name];
  const sent = (result) => referenceOf(result, name);
  const hasClasses = Boolean(report.targets[name]?.classes);
  const inColumn = (textOf) => (hasClasses ? textOf : linedUp(results, textOf));
  const value = inColumn((one) => (answer(one)?.value == null ? null : valueText(answer(one))));
  const reference = inColumn((one) => sent(one) && given(sent(one).value));
  const difference = (one) => differenceText(answer(one), sent(one));
  const cell = (one) => (value(one) ? inUnit(value(one), answer(one).unit) : given(null));
  return {
    kind: hasClasses ? named : numeric,
    value: (one) => h("span", { class: "value" }, cell(one)),
    reference: (one) => sent(one) && inUnit(reference(one), sent(one).unit ?? answer(one)?.unit),
    difference: inColumn(difference),
    checked(one) {
      const gap = difference(one) && [" · ", difference(one)];
      return sent(one) && h("small", {}, "Lab ", referenceText(sent(one), answer(one)), gap);
    },
  };
}

/** One target has three columns. With more, each has one, and the laboratory's value lies under it. */
function answerColumns(report, results, referenceButton) {
  // An earlier version may have had other targets.
  const names = [...new Set(results.flatMap((one) => Object.keys(targetsOf(one, report))))];
  const cells = names.map((name) => targetCells(report, results, name));
  if (names.length > 1) {
    const column = ({ kind, value, checked }, place) =>
      kind(names[place], (one) => [value(one), checked(one)]);
    return [OUTCOME, ...cells.map(column)];
  }
  const [{ kind, value, reference, difference }] = cells;
  return [
    kind(names[0], value),
    OUTCOME,
    kind("Laboratory", (one) => reference(one) ?? referenceButton(one)),
    results.some(difference) && kind("Difference", difference),
  ];
}

function notes(result) {
  return notesOf(result).map(([name, cell]) =>
    h("span", { class: "note" }, h("span", { class: "hint" }, name), ` ${given(cell)}`),
  );
}

/** `changed(result)` is called once a result has been changed. */
export function columnsOf(report, results, changed) {
  const doing = (ask, result) => async () => (await ask(report, result)) && changed(result);
  const key = (result, part) => ({ "data-key": `${result.result} ${part}` });

  function sample(result) {
    const looks = { class: `plain ${result.void ? "void" : ""}`, ...key(result, "name") };
    const name = button(result.id, () => showDetails(report, result), looks);
    const when = h("small", { class: "when" }, measured(result), notes(result));
    return [h("div", { class: "marked" }, name, marksOf(result)), when];
  }
  function referenceButton(result) {
    const label = `Type the laboratory's value for ${result.id}`;
    const looks = { class: "plain add screen-only", "aria-label": label, ...key(result, "more") };
    const isWaiting = !result.void && !result.check;
    return isWaiting && actionButton([icon("plus"), "Add"], doing(typeReferences, result), looks);
  }
  function more(result) {
    const item = (picture, text, ask) => actionButton([icon(picture), text], doing(ask, result));
    const list = menu(
      { label: `Change ${result.id}` },
      !result.void && item("flask-conical", "Laboratory values…", typeReferences),
      item("pencil", "Correct…", correctResult),
      result.void ? item("undo-2", "Undo the void…", toggleVoid) : item("ban", "Void…", toggleVoid),
    );
    list.firstChild.dataset.key = key(result, "more")["data-key"];
    return list;
  }
  const measured = (result) => [
    time(result.measured),
    result.instrument && h("small", {}, `on ${result.instrument}`),
  ];
  return [
    named("Sample", sample),
    ...answerColumns(report, results, referenceButton),
    { ...plain("Measured", measured), kind: "measured" },
    results.some((one) => notesOf(one).length) && { ...plain("Notes", notes), kind: "notes" },
    { ...plain(unseen("Change"), more), kind: "more" },
  ];
}
