// Other instruments that run the model: each one's error before and after its correction.

import { button } from "../parts/controls.js";
import { confirmChange } from "../parts/dialogs.js";
import { h, icon } from "../parts/dom.js";
import { count, whole, withUnit } from "../parts/format.js";
import { METHODS, offerCorrection } from "../parts/known/standards.js";
import { cardWithTools, empty, explained, screenOnly, stack, withShare } from "../parts/layout.js";
import { errorSize, errorText } from "../parts/scores.js";
import { editedElsewhere } from "../parts/status.js";
import { named, plain, table } from "../parts/table.js";
import { path } from "../service/api.js";
import { makeVersion } from "../service/jobs.js";
import { changeWarnings } from "./samples/news.js";

function errorTable(report, name) {
  const rows = Object.entries(report.instruments[name].targets).map(([target, own]) => {
    const { validation: first, unit } = report.targets[target];
    return { title: withUnit(target, unit), scores: [own.uncorrected, own.validation, first] };
  });
  const column = (title, place) =>
    plain(title, ({ scores }) => {
      const sizes = scores.map((one) => errorSize(one) ?? 0);
      const share = sizes[place] / (Math.max(...sizes) || 1);
      return withShare(h("span", { class: "error" }, errorText(scores[place])), share);
    });
  const titles = ["Typical error, uncorrected", "Corrected", "On the first instrument"];
  const columns = [named("Target", ({ title }) => title), titles.map(column)];
  return table(`Error on ${name}`, columns, rows);
}

function instrumentCard(report, name, remove) {
  const { method, n_samples: total, n_paired: paired } = report.instruments[name];
  const label = { "aria-label": `Remove ${name}` };
  return cardWithTools(
    name,
    remove && screenOnly(button([icon("trash-2"), "Remove"], () => remove(name), label)),
    errorTable(report, name),
    explained(
      `Correction: ${METHODS.get(method)}, from ${count(total, "standard")}.`,
      `Standards that are known samples, measured again: ${whole(paired)}.`,
      "Each standard was held out of the correction that predicted it. With ten of them, the error is itself uncertain by about a quarter.",
    ),
  );
}

export function instrumentsScreen(report, { editable }) {
  const { model } = report;
  const [inputs, outcome] = [h("fieldset", { class: "stack instruments" }), stack()];
  async function remove(name) {
    const query = await confirmChange({
      heading: `Remove ${name}?`,
      words: `The next version will not answer scans from “${name}”. Earlier versions stay as they are.`,
      action: "Remove",
      isDanger: true,
    });
    const route = path`models/${model}/instruments/${name}`;
    const request = () => ({ method: "DELETE", path: route, query });
    if (query)
      await makeVersion(request, { model, base: report, inputs, outcome, tab: "instruments" });
  }
  const offer = () => offerCorrection(report, inputs);
  const add = editable && button([icon("plus"), "Add an instrument"], offer, { class: "primary" });
  const cards = Object.keys(report.instruments).map((name) =>
    instrumentCard(report, name, editable && remove),
  );
  const advice = "About ten known samples, measured again on another, carry the model over to it.";
  if (cards.length) inputs.append(...cards);
  else inputs.append(empty("microscope", "This model runs on one instrument", advice, add));
  return {
    tools: cards.length > 0 && add,
    content: [
      editable ? changeWarnings(report, ["instrument"]) : editedElsewhere(report),
      outcome,
      inputs,
    ],
  };
}
