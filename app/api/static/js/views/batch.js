// The predictions for many samples: a table to choose from, and to save.

import { saveCsv } from "../csv.js";
import { h, show } from "../dom.js";
import { count, percent } from "../format.js";
import { actions, badge, button, card, screenOnly, stack } from "../parts.js";
import { numeric, pagedTable, plain } from "../table.js";
import { intervalText, valueText } from "./answer.js";

const PAGE_ROWS = 12;

function save({ model, version, target, classes }, predictions, confidence) {
  const ends = classes ? [] : ["lower", "upper"].map((end) => `${end} ${percent(confidence)}`);
  const rows = predictions.map(({ id, value, interval, verdict, flags }) => [
    id,
    value,
    ...ends.map((_, end) => interval?.[end]),
    verdict,
    [...new Set(flags.map((flag) => flag.code))].join(" "),
    model,
    version,
  ]);
  const head = ["id", target, ...ends, "verdict", "flags", "model", "version"];
  saveCsv(`${model}-predictions.csv`, [head, ...rows]);
}

export function batchCard(report, predictions, confidence, choose) {
  let chosen = predictions[0];
  function chooser(one) {
    const onclick = ({ target }) => {
      target.closest("table").querySelector("[aria-current]")?.removeAttribute("aria-current");
      target.setAttribute("aria-current", "true");
      chosen = one;
      choose(predictions.indexOf(one));
    };
    return button(one.id, onclick, { class: "plain", "aria-current": one === chosen && "true" });
  }
  const verdict = (one) => [
    badge(one.verdict, one.verdict),
    one.verdict === "ok" && one.flags.length > 0 && h("span", { class: "hint" }, " flagged"),
  ];
  const columns = [
    plain("Sample", chooser),
    (report.classes ? plain : numeric)(report.target, (one) => valueText(report, one)),
    plain("Verdict", verdict),
    !report.classes &&
      numeric(`${percent(confidence)} interval`, (one) => intervalText(one) ?? "–"),
  ];
  const doubtful = predictions.filter((one) => one.verdict !== "ok");
  const list = stack();
  const fill = (rows) => show(list, pagedTable("Predictions", columns, rows, PAGE_ROWS));
  const onchange = ({ target }) => fill(target.checked ? doubtful : predictions);
  const filter = h(
    "label",
    {},
    h("input", { type: "checkbox", onchange }),
    ` Only the ${doubtful.length} not ok`,
  );
  const tools = actions(
    doubtful.length ? filter : "All are ok.",
    button("Save as CSV", () => save(report, predictions, confidence)),
  );
  tools.classList.add("spread");
  return card(count(predictions.length, "prediction"), screenOnly(tools), fill(predictions));
}
