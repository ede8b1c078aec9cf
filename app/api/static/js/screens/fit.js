// From files to a fitted model.

import { field, form } from "../parts/controls.js";
import { curlBox } from "../parts/curl.js";
import { h, show } from "../parts/dom.js";
import { knownSamples } from "../parts/known.js";
import { actions, card, fields, head, stack } from "../parts/layout.js";
import { notice } from "../parts/messages.js";
import { firstRows, readingFacts, spectraOf } from "../parts/preview.js";
import { makeVersion } from "../service/jobs.js";
import { listing } from "../service/listing.js";
import { namingColumn, requestFor } from "../service/source.js";
import { fitSettings } from "./fit/settings.js";

function nameField(value) {
  const note = h("span");
  const attributes = { required: true, autocapitalize: "off", spellcheck: "false", value };
  const input = h("input", { ...attributes, oninput: advise });
  const name = () => input.value.trim();
  function advise() {
    const isKnown = listing().models.some(({ model }) => model === name());
    show(note, isKnown ? "It exists: this will be its next version." : "Letters, digits, - and _.");
  }
  advise();
  return { value: name, element: field("Model name", input, note) };
}

/** With a `report`, it fits that model on other files, starting from its settings. */
export function fitScreen(report) {
  let source;
  const name = nameField(report?.model);
  const outcome = stack();
  const request = () => requestFor(source, "fit", { model: name.value(), ...settings.values() });
  const curl = curlBox(request);
  const start = actions(h("button", { class: "primary" }, "Fit model"));
  const settings = fitSettings(report, fields(name.element), start, curl.element);
  const choices = form(fit, settings.cards);
  const samples = knownSamples(null, use, () => {
    choices.hidden = true;
    show(outcome);
  });
  const inputs = h(
    "fieldset",
    { class: "stack" },
    card("Known samples", samples.inputs, samples.outcome),
    choices,
  );

  function use(found) {
    const { reading } = found;
    const isBare = !Object.keys(reading.columns).length;
    source = found.source;
    const naming = namingColumn(reading);
    settings.offer(reading, naming);
    choices.hidden = isBare && !spectraOf(reading).length;
    curl.update();
    const lacking =
      "These samples have no reference values. Add a sheet of them above, or go on to make a library of substances, named as the files are.";
    return [readingFacts(reading), isBare ? notice(lacking) : firstRows(reading, naming)];
  }

  async function fit() {
    const fitted = await makeVersion(request, {
      model: name.value(),
      inputs,
      outcome,
      tab: "report",
    });
    screen.isSpent = Boolean(fitted);
  }

  choices.hidden = true;
  choices.addEventListener("change", curl.update);
  const purpose = report
    ? "These files take the place of its samples, as its next version. Earlier versions are kept."
    : "Give it samples whose answers are known, and it predicts new ones from the most similar.";
  const heading = head(report ? `Fit ${report.model} on other files` : "New model", purpose);
  const screen = { content: [heading, inputs, outcome] };
  return screen;
}
