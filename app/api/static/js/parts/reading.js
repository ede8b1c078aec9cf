// Saying how files are to be read, where they do not say it themselves.

import { field, select } from "./controls.js";
import { h } from "./dom.js";
import { AXIS_UNITS, sentence } from "./format.js";
import { fields, folded } from "./layout.js";

const SIGNALS = ["absorbance", "transmittance", "reflectance", "intensity"];

const text = (placeholder) => h("input", { placeholder, autocomplete: "off" });
const menu = (...choices) => select([["", "From the file"], ...choices]);

export function readingOptions(changed) {
  const controls = Object.entries({
    id: ["Id column", text("From the file")],
    encoding: ["Encoding", text("utf-8")],
    decimal: ["Decimal mark", menu([".", "Point"], [",", "Comma"])],
    layout: ["Layout", menu(["rows", "A sample a row"], ["columns", "A spectrum a column"])],
    sheet: ["Sheet", text("The first with data")],
    axis_unit: ["Axis", menu(...AXIS_UNITS)],
    signal: ["Signal", menu(...SIGNALS.map((signal) => [signal, sentence(signal)]))],
    spectrum_prefix: ["Spectrum's headings", text("Such as band, for band740")],
    day_first: ["Dates", menu(["true", "Day first"], ["false", "Month first"])],
    missing: ["Cells with no value", text("NA; N/A; NaN")],
  });
  const element = folded("Reading options", fields(controls.map(([, pair]) => field(...pair))));
  if (changed) element.addEventListener("change", changed);
  function values() {
    const typed = Object.fromEntries(controls.map(([name, [, { value }]]) => [name, value.trim()]));
    // One bad file never refuses the rest: every screen names what was skipped.
    return { ...typed, missing: typed.missing && typed.missing.split(/\s*;\s*/), skip_bad: true };
  }
  return { element, values };
}
