// The latest scan at the bench, and the few before it. Each has a number, and its own time.

import { h, show } from "../../parts/dom.js";
import { count } from "../../parts/format.js";
import { hint } from "../../parts/layout.js";
import { outcomeBadge, scanPanel, summaryOf } from "./display.js";

const MOST_EARLIER = 5;
const MINUTE_MS = 60_000;
const FRESH_MINUTES = 2;

const clock = (date) => date.toLocaleTimeString(navigator.language);
const stampOf = ({ number, taken }) => `Scan ${number} · ${clock(taken)}`;

function earlierScan(scan) {
  const { name, value, outcome } = summaryOf(scan);
  const result = [
    value && h("span", { class: "value" }, value),
    outcome ? outcomeBadge(outcome) : "Working…",
  ];
  return h("li", {}, hint(stampOf(scan)), h("strong", { title: name }, name), h("p", {}, result));
}

/** A scan is { name }, and gains `asked` or an `error`, and perhaps a `record`. */
export function scanBoard() {
  const latest = h("section", {
    class: "latest",
    "aria-label": "Latest scan",
    "aria-live": "polite",
  });
  const earlier = h("ol", { class: "earlier", "aria-label": "Earlier scans" });
  const age = h("strong", { class: "age", "aria-live": "off" });
  let [scans, shown, taken] = [[], null, 0];

  /** An answer fades once it is no longer news. */
  function showAge() {
    const minutes = shown ? Math.floor((Date.now() - shown.taken) / MINUTE_MS) : 0;
    latest.classList.toggle("old", minutes >= FRESH_MINUTES);
    show(age, minutes >= FRESH_MINUTES && `${count(minutes, "minute")} ago`);
  }
  function drawLatest() {
    showAge();
    if (!shown) return show(latest);
    const { asked, record } = shown;
    const origin = [stampOf(shown), asked && ` · version ${asked.reply.version}`];
    const top = [h("h2", {}, summaryOf(shown).name), age, h("p", {}, origin), record?.control];
    show(latest, h("header", {}, top), record?.remarks, scanPanel(shown));
  }
  const drawEarlier = () =>
    show(
      earlier,
      scans
        .filter((one) => one !== shown)
        .slice(0, MOST_EARLIER)
        .map(earlierScan),
    );
  function put(scan) {
    shown = scan;
    drawLatest();
    drawEarlier();
  }
  return {
    latest,
    earlier,
    showAge,
    shown: () => shown,
    clear: () => put(null),
    add(name) {
      scans = [{ name, number: ++taken, taken: new Date() }, ...scans.slice(0, MOST_EARLIER)];
      put(scans[0]);
      return shown;
    },
    /** A slow reply goes to its own scan, wherever that is by now. */
    update(scan, changes) {
      Object.assign(scan, changes);
      (scan === shown ? drawLatest : drawEarlier)();
    },
  };
}
