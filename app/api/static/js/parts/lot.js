// The answers for one lot of new samples: a list, and beside it the one that the address names.

import { linkHere } from "../routes.js";
import { checkFingerprint, get, path, reportOf, send } from "../service/api.js";
import { listing } from "../service/listing.js";
import { readFor, requestFor } from "../service/source.js";
import { button, checkbox, saveButtons } from "./controls.js";
import { curlBox } from "./curl.js";
import { h, show } from "./dom.js";
import { compareNames, count, listSome, sentence, time, whole } from "./format.js";
import { actions, card, hint, screenOnly, slot, spread, stack } from "./layout.js";
import { notices } from "./messages.js";
import { named, pagedTable } from "./table.js";

const PAGE_ROWS = 15;
const MOST_NAMES = 2;

/** The place for a lot's answers. It outlives a change of the model, as they name their version. */
export function answerArea() {
  return { ...slot(), choose: () => false };
}

/**
 * Asks `route` about each lot of samples that `take` is given, and again at `repeat`.
 * `options()` gives the request's options; `display(asked)` gives what to show in `area`.
 */
export function asking(report, { route, pinned, area, options, display }) {
  const record = checkbox("Record the results", { checked: listing().record });
  let lot = null;

  async function ask(own) {
    const { source, reading } = own.source.form ? await readFor(report, own.source) : own;
    const chosen = { model: report.model, version: pinned, ...options() };
    // Asking again with other options must not record the same samples twice.
    const records = own.isToRecord && !own.isRecorded;
    const request = requestFor(source, route, { ...chosen, record: records });
    if (records) own.isRecorded = true;
    const reply = await send(request).catch((error) => {
      if (records) own.isRecorded = false;
      throw error;
    });
    const answered = await reportOf(reply, report);
    const exactly = { ...chosen, version: reply.version, record: false };
    const link = h("a", { href: linkHere("results") }, "See the record.");
    const files = source.form
      ? `${listSome(
          source.form.file.map(({ name }) => name),
          MOST_NAMES,
        )}: answered`
      : "Answered";
    const on = chosen.instrument ? ` on ${chosen.instrument}` : "";
    const origin = `${files} by version ${reply.version} of ${reply.model}${on}, fitted ${time(answered.created)}.`;
    function keep() {
      own.isToRecord = true;
      area.load(() => ask(own), "Recording…");
    }
    return [
      spread(
        hint(origin),
        screenOnly(
          own.isRecorded
            ? hint(records ? "Recorded. " : "Recorded as first answered. ", link)
            : button("Record these", keep, { class: "plain" }),
        ),
      ),
      notices(reply.warnings, reply.skipped),
      display({ report: answered, reply, source, reading, options: exactly, route }),
      curlBox(() => request).element,
    ];
  }
  function repeat() {
    const own = lot;
    return own && area.load(() => ask(own), "Working…");
  }
  async function take(source, isNew = true) {
    lot = isNew ? { source, isToRecord: record.input.checked } : Object.assign(lot, { source });
    history.replaceState(null, "", linkHere(route));
    await repeat();
    area.element.querySelector(".card, [role=alert]")?.scrollIntoView({ block: "nearest" });
  }
  return { take, repeat, recordBox: record.element };
}

function saving({ report, source, options, route }) {
  const { model, version } = report;
  return saveButtons(`${model}-${route}`, async (format) => {
    checkFingerprint(report, await get(path`models/${model}`, { version }));
    return requestFor(source, route, { ...options, format });
  });
}

/** `needsLook(answer)` marks those to check; `detail(answer, row)` gives the cards for one. */
export function listAndDetail(
  area,
  asked,
  { answers, noun, columns, needsLook, allWell, detail, isWide, note },
) {
  const [list, details] = [stack(), stack()];
  const rowOf = new Map(answers.map((answer, row) => [answer, row]));
  const links = () => [...list.querySelectorAll("a[data-row]")];
  let chosen;

  function link(answer) {
    const row = rowOf.get(answer);
    const href = linkHere(asked.route, { result: row + 1 });
    return h("a", { href, "data-row": row, "aria-current": row === chosen && "true" }, answer.id);
  }
  function open(row) {
    if (row === chosen) return;
    chosen = row;
    for (const one of links()) one.setAttribute("aria-current", Number(one.dataset.row) === row);
    show(details, detail(answers[row], row));
  }
  area.choose = ({ result }) => {
    if (!answers[result - 1]) {
      links()
        .find((one) => Number(one.dataset.row) === chosen)
        ?.focus({ preventScroll: true });
      return false;
    }
    open(result - 1);
    details.firstChild.scrollIntoView({ block: "nearest" });
    details.querySelector("h2").focus({ preventScroll: true });
    return true;
  };
  // Files come in any order, as from a zip; the rows of a table keep theirs.
  const isOfFiles = asked.reading && !asked.reading.id_column;
  const ordered = isOfFiles ? answers.toSorted((a, b) => compareNames(a.id, b.id)) : answers;
  open(rowOf.get(ordered[0]));
  if (answers.length === 1) return [details, screenOnly(actions(saving(asked)))];

  const all = [named("Sample", link, ({ id }) => id), ...columns];
  const fill = (rows) => show(list, pagedTable(sentence(`${noun}s`), all, rows, PAGE_ROWS));
  const doubtful = ordered.filter(needsLook);
  const onchange = ({ target }) => fill(target.checked ? doubtful : ordered);
  const filter = checkbox(`Only the ${whole(doubtful.length)} to check`, { onchange });
  const tools = screenOnly(
    spread(doubtful.length ? filter.element : allWell, actions(saving(asked))),
  );
  return h(
    "div",
    { class: isWide ? "stack" : "list-and-detail" },
    card(count(answers.length, noun), tools, fill(ordered), note && hint(note)),
    details,
  );
}
