// The record of results: searching it, giving it the laboratory's values, and learning from it.

import { h, show } from "../parts/dom.js";
import { empty, hint, screenOnly, stack } from "../parts/layout.js";
import { saveItems, saveMenu } from "../parts/saving.js";
import { BLANK, path } from "../service/api.js";
import { columnsOf } from "./results/columns.js";
import { resultFilters } from "./results/filters.js";
import { followedRecord, recordingLink } from "./results/record.js";
import { sheetZone } from "./results/references.js";
import { resultSelection } from "./results/selection.js";

const ONE_INSTRUMENT =
  "A file for fitting has one instrument's scans: the first, or the one chosen under Filters.";

function nothingRecorded(report) {
  const advice = "Results that you record are kept here, to be checked against the laboratory.";
  return empty("clipboard-list", "Nothing is recorded yet", advice, recordingLink(report));
}

function saving({ model, spectrum, instruments }, route, filters) {
  const request = (query) => ({ method: "GET", path: route, query });
  const withScans = (sheet) =>
    request({ instrument: BLANK, ...filters.values(), ...sheet, spectra: true });
  const words = (kind) => `${kind}, with ${spectrum ? "spectra" : "features"} for fitting`;
  return saveMenu(`${model}-results`, (sheet) => request({ ...filters.values(), ...sheet }), {
    more: [
      saveItems(`${model}-scans`, withScans, words),
      Object.keys(instruments).length > 0 && hint(ONE_INSTRUMENT),
    ],
  });
}

export function resultsScreen(report, { editable }) {
  const route = path`models/${report.model}/results`;
  const inputs = h("fieldset", { class: "stack", hidden: true });
  const [start, outcome] = [stack(), stack()];
  const filters = resultFilters(report, () => record.restart());
  const selection = resultSelection(report, { inputs, outcome, editable });
  const tools = h("span", { class: "record-saving", hidden: true }, saving(report, route, filters));

  /** The monitor's state may change with any result, so the page looks again too. */
  async function changed(result) {
    if (result) selection.forget(result);
    await record.reload();
    dispatchEvent(new Event("modelschange"));
  }
  const record = followedRecord(route, filters, {
    columns: (results) => [selection.column(results), ...columnsOf(report, results, changed)],
    isInUse: selection.hasAny,
    onread(isEmpty) {
      inputs.hidden = tools.hidden = isEmpty;
      show(start, isEmpty && nothingRecorded(report));
    },
  });
  const card = [filters.element(record.tally), record.element];
  show(
    inputs,
    screenOnly(sheetZone(report, changed)),
    outcome,
    h("section", { class: "card record", "aria-label": "Recorded results" }, card),
    screenOnly(selection.element),
  );
  return {
    content: [start, inputs],
    tools,
    onquery: filters.follow,
    onreturn: record.reload,
    onlook: record.look,
  };
}
