// The columns of the record, and what can be done with each of its rows.

import { conformityBadge } from "../../parts/answers.js";
import { actionButton, button, menu } from "../../parts/controls.js";
import { h, icon } from "../../parts/dom.js";
import { given, time } from "../../parts/format.js";
import { unseen } from "../../parts/layout.js";
import { named, numeric, plain } from "../../parts/table.js";
import { correctResult, toggleVoid, typeReferences } from "./corrections.js";
import { showDetails } from "./details.js";
import {
  answerText,
  differenceText,
  marksOf,
  notesOf,
  referenceOf,
  referenceText,
  targetsOf,
  verdictOf,
} from "./values.js";

function verdictColumns(results) {
  const conformity = (result) => !result.void && conformityBadge(result);
  return [
    plain("Verdict", verdictOf),
    results.some(conformity) && plain("Specification", conformity),
  ];
}

/** One target has three columns. With more, each has one, and the laboratory's value lies under it. */
function answerColumns(report, results, referenceButton) {
  // An earlier version may have had other targets.
  const names = [...new Set(results.flatMap((one) => Object.keys(targetsOf(one, report))))];
  const ofKind = (name) => (report.targets[name]?.classes ? named : numeric);
  const answer = (result, name) => targetsOf(result, report)[name];
  const value = (result, name) => h("span", { class: "value" }, answerText(answer(result, name)));
  const difference = (result, name) =>
    differenceText(answer(result, name), referenceOf(result, name));
  function reference(result, name) {
    const sent = referenceOf(result, name);
    return sent && referenceText(sent, answer(result, name));
  }
  if (names.length > 1) {
    const columns = names.map((name) =>
      ofKind(name)(name, (result) => {
        const [sent, gap] = [reference(result, name), difference(result, name)];
        return [value(result, name), sent && h("small", {}, "Lab ", sent, gap && [" · ", gap])];
      }),
    );
    return [...verdictColumns(results), ...columns];
  }
  const [name] = names;
  return [
    ofKind(name)(name, (result) => value(result, name)),
    ...verdictColumns(results),
    ofKind(name)("Laboratory", (result) => reference(result, name) ?? referenceButton(result)),
    results.some((result) => difference(result, name)) &&
      ofKind(name)("Difference", (result) => difference(result, name)),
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
