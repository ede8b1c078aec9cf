// A model's versions: a candidate beside the version in use, and the history of them all.

import { actionButton, menu } from "../parts/controls.js";
import { h, icon, show } from "../parts/dom.js";
import { card, hint, stack } from "../parts/layout.js";
import { failure } from "../parts/messages.js";
import { deleteModel } from "./versions/actions.js";
import { comparisonCard } from "./versions/comparison.js";
import { readHistory } from "./versions/history.js";
import { standingCard } from "./versions/standing.js";
import { timeline } from "./versions/timeline.js";

/** It takes only the name from a report, since a damaged model has none. */
export function versionsScreen({ model }, { pinned }) {
  const [trouble, top, events] = [stack(), stack(), stack(hint("Loading…"))];
  const board = h("div", { class: "versions", "aria-busy": "true" }, top, card("History", events));
  const drawEvents = timeline(events, choose);
  /** The version that the user asked to compare. With none, it is the candidate. */
  let chosen = pinned;
  let [history, drawn, latest] = [];

  function drawTop() {
    const { inUse, candidate, versions, releases } = history;
    const asked = versions.find((one) => one.version === chosen && one !== inUse);
    const other = inUse && (asked ?? candidate);
    // Drawing the same again would lose a test file, and the keyboard's focus.
    const state = JSON.stringify([inUse ?? versions, other, releases.length, other === candidate]);
    if (drawn === (drawn = state)) return;
    const close = other !== candidate && (() => choose());
    board.classList.toggle("comparing", Boolean(other));
    show(top, other ? comparisonCard(history, other, close) : standingCard(history));
  }

  function choose(version) {
    chosen = version;
    drawTop();
    board.querySelector("h2").focus();
  }

  async function follow({ unattended } = {}) {
    const turn = (latest = Symbol());
    try {
      const found = await readHistory(model, unattended);
      if (turn !== latest) return;
      show(trouble, found.fault && failure(found.fault));
      if (JSON.stringify(found) !== JSON.stringify(history)) draw(found);
    } catch (error) {
      if (unattended && history) return;
      show(trouble, failure(error));
      if (!history) show(events);
    }
    board.removeAttribute("aria-busy");
  }

  function draw(found) {
    const focused = board.contains(document.activeElement) && document.activeElement;
    history = found;
    drawTop();
    drawEvents(history);
    if (focused && !focused.isConnected) board.querySelector("h2").focus({ preventScroll: true });
  }

  follow();
  const erase = () => deleteModel(history ?? { model });
  return {
    content: [trouble, board],
    tools: menu(
      { label: "More for this model" },
      actionButton([icon("trash-2"), "Delete model"], erase, { class: "danger" }),
    ),
    onreturn: follow,
    onlook: () => follow({ unattended: true }),
  };
}
