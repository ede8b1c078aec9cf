// A batch's answers: the chosen one in full, and beside it the list to choose from.

import { button, checkbox } from "./controls.js";
import { h, show } from "./dom.js";
import { compareNames, count, sentence, whole } from "./format.js";
import { cardWithTools, hint, screenOnly, stack } from "./layout.js";
import { named, pagedTable } from "./table.js";

export const PAGE_ROWS = 50;

/** Files come in any order, as from a zip; the rows of a table keep theirs. */
export function inReadingOrder({ answers, reading }) {
  const isOfFiles = reading && !reading.id_column;
  return isOfFiles ? answers.toSorted((a, b) => compareNames(a.id, b.id)) : answers;
}

/** `needsLook(answer)` marks those to check; `detail(answer, index)` gives the cards for one. */
export function listAndDetail(asked, { noun, columns, needsLook, allWell, detail }) {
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

  const all = [named("Sample", name, ({ id }) => id), ...columns];
  const fill = (rows) => show(list, pagedTable(sentence(`${noun}s`), all, rows, PAGE_ROWS));
  const doubtful = ordered.filter(needsLook);
  const onchange = ({ target }) => fill(target.checked ? doubtful : ordered);
  const filter = checkbox(`Only the ${whole(doubtful.length)} to check`, { onchange });
  const tools = doubtful.length
    ? screenOnly(filter.element)
    : !asked.reply.skipped.length && hint(allWell);
  const listed = stack(cardWithTools(count(answers.length, noun), tools, fill(ordered)));
  listed.classList.add("list");
  return h("div", { class: "answers with-list" }, main, listed, more);
}
