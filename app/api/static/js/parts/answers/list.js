// A batch's answers: the chosen one in full, and beside it the list to choose from.

import { button, checkbox } from "../controls.js";
import { h, show } from "../dom.js";
import { compareNames, count, sentence, whole } from "../format.js";
import { cardWithTools, hint, screenOnly, stack } from "../layout.js";
import { named, pagedTable, plain } from "../table.js";
import { needsLook, outcomeBadges, outcomeOf, shortWord } from "./outcomes.js";

const PAGE_ROWS = 50;

const idOf = ({ id }) => id;

/** Files come in any order, as from a zip; the rows of a table keep theirs. */
export function inReadingOrder({ answers, reading }) {
  const isOfFiles = reading && !reading.id_column;
  return isOfFiles ? answers.toSorted((a, b) => compareNames(a.id, b.id)) : answers;
}

function outcomeColumn({ route, isOutOfControl }) {
  const outcome = (answer) => outcomeOf(answer, isOutOfControl);
  const words = (answer) =>
    [outcome(answer), outcome(answer).also].filter(Boolean).map(shortWord).join(" ");
  const title = route === "identify" ? "Decision" : "Result";
  return plain(title, (answer) => outcomeBadges(outcome(answer)), words);
}

/** A whole batch in one table, with each sample's name and outcome before the `columns`. */
export function wholeTable(asked, label, columns) {
  const all = [named("Sample", idOf, idOf), outcomeColumn(asked), ...columns];
  const rows = pagedTable(label, all, inReadingOrder(asked), PAGE_ROWS);
  return h("div", { class: "stack rows whole" }, rows);
}

/**
 * `detail(answer, index)` gives the cards for one. `allWell` is said if none needs a look, and
 * `remark` goes above the list.
 */
export function listAndDetail(asked, { noun, columns, allWell, remark, detail }) {
  const { answers } = asked;
  const [main, more] = ["main-answer", "more"].map((name) => h("div", { class: `stack ${name}` }));
  const list = h("div", { class: "stack rows", onclick, onkeydown });
  const indexOf = new Map(answers.map((answer, index) => [answer, index]));
  const ordered = inReadingOrder(asked);
  let chosen;

  function open(index) {
    if (index === chosen) return;
    chosen = index;
    for (const one of list.querySelectorAll("[data-index]")) {
      one.setAttribute("aria-current", Number(one.dataset.index) === index);
    }
    const [first, ...rest] = detail(answers[index], index);
    show(main, first);
    show(more, rest);
  }
  function choose(row) {
    const name = row?.querySelector("[data-index]");
    name?.focus();
    if (name) open(Number(name.dataset.index));
  }
  function onclick({ target }) {
    choose(target.closest("tr"));
  }
  function onkeydown(event) {
    const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!step || !event.target.dataset.index) return;
    event.preventDefault();
    choose(event.target.closest("tr")[step]);
  }
  function name(answer) {
    const index = indexOf.get(answer);
    const attributes = { "data-index": index, "aria-current": `${index === chosen}` };
    return button(answer.id, null, { class: "plain", ...attributes });
  }

  open(indexOf.get(ordered[0]));
  if (answers.length === 1) return h("div", { class: "answers" }, main, more);

  const all = [named("Sample", name, idOf), ...columns, outcomeColumn(asked)];
  const fill = (rows) => show(list, pagedTable(sentence(`${noun}s`), all, rows, PAGE_ROWS));
  const doubtful = ordered.filter((one) => needsLook(outcomeOf(one, asked.isOutOfControl)));
  const onchange = ({ target }) => fill(target.checked ? doubtful : ordered);
  const filter = checkbox(`Only the ${whole(doubtful.length)} to check`, { onchange });
  const tools = doubtful.length
    ? doubtful.length < answers.length && screenOnly(filter.element)
    : !asked.reply.skipped.length && hint(allWell);
  const listed = stack(cardWithTools(count(answers.length, noun), tools, remark, fill(ordered)));
  listed.classList.add("list");
  return h("div", { class: "answers with-list" }, main, listed, more);
}
