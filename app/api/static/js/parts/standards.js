// Naming an instrument, and fitting its correction on some standards.

import { path } from "../service/api.js";
import { makeVersion } from "../service/jobs.js";
import { requestFor } from "../service/source.js";
import { field, form, select } from "./controls.js";
import { h } from "./dom.js";
import { actions, fields, stack } from "./layout.js";

export const METHODS = new Map([
  ["auto", "Auto"],
  ["bias", "Bias"],
  ["slope_bias", "Slope and bias"],
  ["pds", "Piecewise direct standardisation"],
]);

/** `source()` gives the standards. `inputs` are disabled while the new version is fitted. */
export function standardsForm(report, source, inputs) {
  const { model } = report;
  const name = h("input", { required: true, autocapitalize: "off", spellcheck: "false" });
  const [method, outcome] = [select([...METHODS]), stack()];
  function request() {
    const route = path`models/${model}/instruments/${name.value.trim()}`;
    return requestFor(source(), route, { method: method.value }, "PUT");
  }
  return form(
    () => makeVersion(request, { model, base: report, inputs, outcome, tab: "instruments" }),
    fields(
      field("Instrument name", name, "One that exists is replaced."),
      field("Correction", method),
    ),
    actions(h("button", { class: "primary" }, "Add instrument")),
    outcome,
  );
}
