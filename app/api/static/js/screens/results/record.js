// The pages of the record, which follow new results without moving under the user's hand.

import { button, linkButton } from "../../parts/controls.js";
import { h, icon, show } from "../../parts/dom.js";
import { keepingFocus } from "../../parts/focus.js";
import { count } from "../../parts/format.js";
import { empty } from "../../parts/layout.js";
import { fetchedPages, table } from "../../parts/table.js";
import { linkHere } from "../../routes.js";
import { send } from "../../service/api.js";

const PAGE_ROWS = 25;

/** Leads to the screen on which this model's results are recorded. */
export function recordingLink({ identification }) {
  const [tab, text] = identification?.predicts ? ["identify", "Identify"] : ["predict", "Predict"];
  return linkButton(`${text} and record`, linkHere(tab), "primary screen-only");
}

/**
 * `columns(results)` lays out a page. While `isInUse()`, news waits behind a button.
 * `onread(isEmpty)` is told after each reading whether nothing is recorded at all.
 */
export function followedRecord(route, filters, { columns, isInUse, onread }) {
  const tally = h("span", { class: "tally hint", role: "status" });
  const read = (query, unattended) => send({ method: "GET", path: route, query, unattended });
  /** The query that was made last, with its reply once that has come. */
  let drawn;

  const pages = fetchedPages(PAGE_ROWS, async (offset, limit) => {
    const narrowing = filters.values();
    const turn = (drawn = { query: { ...narrowing, offset, limit }, isReading: true });
    try {
      turn.reply = await read(turn.query);
    } finally {
      turn.isReading = false;
      if (turn === drawn) {
        onread(turn.reply?.total === 0 && Object.keys(narrowing).length === 0);
        show(tally, turn.reply && count(turn.reply.total, "result"));
      }
    }
    const { total, results } = turn.reply;
    // The last page may have lost its last row.
    if (total && !results.length) setTimeout(restart);
    const content = total
      ? table("Recorded results", columns(results), results)
      : empty("search", "No result matches", "Try another name, or fewer filters.");
    return { total, content };
  });
  const restart = () => keepingFocus(pages.element, pages.restart);
  const reload = () => keepingFocus(pages.element, pages.reload);

  function offer(added) {
    const words = added > 0 ? `Show ${count(added, "new result")}` : "Show the changes";
    if (tally.textContent === words) return;
    async function catchUp() {
      await (added > 0 ? restart() : reload());
      pages.element.querySelector(".scroll")?.focus({ preventScroll: true });
    }
    const news = button([icon("refresh-cw"), words], catchUp, { class: "ghost", "data-key": "" });
    keepingFocus(tally, () => show(tally, news));
  }
  async function look() {
    const turn = drawn;
    if (turn.isReading) return;
    // If the service is away the rows stay, as they were true when they were read.
    const reply = await read(turn.query, true).catch(() => null);
    if (!reply || turn !== drawn || JSON.stringify(reply) === JSON.stringify(turn.reply)) return;
    const isPointedAt = pages.element.matches(":hover") && matchMedia("(hover)").matches;
    const isAsking = document.querySelector("dialog[open], :popover-open");
    const isBusy = turn.query.offset > 0 || scrollY > 0 || isPointedAt || isAsking || isInUse();
    if (isBusy && turn.reply?.total) offer(reply.total - turn.reply.total);
    else await reload();
  }
  return { element: pages.element, tally, restart, reload, look };
}
