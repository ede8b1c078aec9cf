// Other instruments that run the model: adding one from its standards, and each one's error.

import { actionButton } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { score, whole, withUnit } from "../parts/format.js";
import { knownSamples } from "../parts/known.js";
import { actions, card, hint, screenOnly, stack, terms } from "../parts/layout.js";
import { readingFacts, spectraAsRead } from "../parts/preview.js";
import { METHODS, standardsForm } from "../parts/standards.js";
import { named, numeric, table } from "../parts/table.js";
import { path } from "../service/api.js";
import { makeVersion } from "../service/jobs.js";

function instrumentCard(report, name, remove) {
  const { method, n_samples: total, n_paired: paired, targets } = report.instruments[name];
  const columns = [
    named("Target", (target) => withUnit(target, report.targets[target].unit)),
    numeric("Before", (target) => score(targets[target].uncorrected)),
    numeric("After", (target) => h("strong", {}, score(targets[target].validation))),
    numeric("On the first instrument", (target) => score(report.targets[target].validation)),
  ];
  return card(
    `Instrument ${name}`,
    terms("facts", {
      Correction: METHODS.get(method) ?? method,
      Standards: `${whole(total)}, of which ${whole(paired)} are training samples measured again`,
    }),
    table(`Error on ${name}`, columns, Object.keys(targets)),
    hint("Each standard was held out of the correction that predicted it."),
    remove &&
      screenOnly(actions(actionButton(`Remove ${name}`, () => remove(name), { class: "danger" }))),
  );
}

function addingCard(report, inputs) {
  let source;
  const choices = standardsForm(report, () => source, inputs);
  const standards = knownSamples(report, (found) => {
    source = found.source;
    return [readingFacts(found.reading), spectraAsRead(found.reading), choices];
  });
  const advice =
    "Measure about ten of the training samples again on the other instrument, under the same names. Any other sample needs its reference value.";
  return screenOnly(
    card("Add an instrument", h("p", {}, advice), standards.inputs, standards.outcome),
  );
}

export function instrumentsScreen(report, { editable }) {
  const { model } = report;
  const [inputs, outcome] = [h("fieldset", { class: "stack" }), stack()];
  async function remove(name) {
    if (!confirm(`Remove the instrument “${name}”, as a new version?`)) return;
    const request = () => ({ method: "DELETE", path: path`models/${model}/instruments/${name}` });
    await makeVersion(request, { model, base: report, inputs, outcome, tab: "instruments" });
  }
  const cards = Object.keys(report.instruments).map((name) =>
    instrumentCard(report, name, editable && remove),
  );
  inputs.append(
    ...cards,
    editable ? addingCard(report, inputs) : hint("Only the version in use can be changed."),
  );
  return { content: [inputs, outcome] };
}
