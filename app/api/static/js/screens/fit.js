// From files to a fitted model.

import { field } from "../parts/controls.js";
import { reasonField } from "../parts/dialogs.js";
import { h, show } from "../parts/dom.js";
import { knownSamples } from "../parts/known/files.js";
import { readingFacts, readingViews, spectraOf } from "../parts/known/preview.js";
import { card, head, mainAndAside } from "../parts/layout.js";
import { notice } from "../parts/messages.js";
import { makeVersion } from "../service/jobs.js";
import { currentOf } from "../service/listing.js";
import { namingColumn, requestFor } from "../service/source.js";
import { fitSettings } from "./fit/settings.js";

const LACKING =
  "These have no reference values. Add a sheet of them, or go on to make a library, named as the files are.";

/** A name that is taken makes a change to that model, and so is asked for a reason. */
function nameFields(value) {
  const [note, reason] = [h("span", { role: "status" }), reasonField()];
  const attributes = { required: true, autocapitalize: "off", spellcheck: "false", value };
  const input = h("input", {
    ...attributes,
    placeholder: "Letters, digits, - and _",
    oninput: advise,
  });
  const model = () => input.value.trim();
  function advise() {
    const known = currentOf(model());
    const next = known?.released ? "candidate" : "version";
    show(note, known && `It exists: this will be its next ${next}.`);
    reason.element.hidden = !known;
  }
  advise();
  return {
    elements: [field("Model name", input, note), reason.element],
    values: () => ({ model: model(), reason: currentOf(model()) && reason.value() }),
  };
}

/** With a `report`, it fits that model on other files, starting from its settings. */
export function fitScreen(report) {
  let source;
  const name = nameFields(report?.model);
  const settings = fitSettings(report, {
    requestFor: (options) => requestFor(source, "fit", { ...name.values(), ...options }),
    fit,
    more: name.elements,
  });
  const samples = knownSamples(null, { use, forget, fold: settings.curl });
  const parts = mainAndAside(card("Known samples", samples.element), settings.element);
  const inputs = h("fieldset", { class: "fitting" }, parts);

  function showSettings(areShown) {
    settings.element.hidden = settings.curl.hidden = !areShown;
  }
  function forget(hasFiles) {
    settings.withdraw();
    if (!hasFiles) showSettings(false);
  }
  function use(found) {
    const { reading } = found;
    const naming = namingColumn(reading, report);
    source = found.source;
    settings.offer(reading, naming);
    const isBare = !Object.keys(reading.columns).length;
    showSettings(!isBare || spectraOf(reading).length > 0);
    return [
      readingFacts(reading),
      isBare && notice(LACKING, "info"),
      readingViews(reading, { naming }),
    ];
  }
  async function fit(build, outcome) {
    const { model } = name.values();
    screen.isSpent = Boolean(await makeVersion(build, { model, inputs, outcome, tab: "report" }));
  }

  showSettings(false);
  const heading = report
    ? head(
        `Fit ${report.model} on other files`,
        "They take the place of its samples in its next version.",
      )
    : head(
        "New model",
        "Give it samples whose reference values are known, and say what to predict.",
      );
  const screen = { content: [heading, inputs] };
  return screen;
}
