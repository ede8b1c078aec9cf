// Naming an instrument, and fitting its correction on some standards.

import { path } from "../../service/api.js";
import { requestFor } from "../../service/source.js";
import { field, select } from "../controls.js";
import { h, show } from "../dom.js";
import { explained, fields } from "../layout.js";
import { knownSamples } from "./files.js";
import { readingFacts, smallViews } from "./preview.js";
import { proposeVersion } from "./proposal.js";

const NAME_RULE = "Letters, digits, - and _";

export const METHODS = new Map([
  ["auto", "Automatic"],
  ["bias", "Bias"],
  ["slope_bias", "Slope and bias"],
  ["pds", "Piecewise direct standardisation"],
]);

/** Calls `take` with the standards once they are read, and with null while there are none. */
function standardsFromFiles(report, take) {
  function use({ source, reading }) {
    take(source);
    return [readingFacts(reading), smallViews(reading)];
  }
  return [
    explained(
      "Measure about ten of the known samples on it, under the same names.",
      "Choose them from all over the range. Any other sample needs its reference value.",
    ),
    knownSamples(report, { use, forget: () => take(null), mayLackValues: true }).element,
  ];
}

/** Asks for files, unless a `source` is given. `inputs` are disabled during the fit. */
export function offerCorrection(report, inputs, source) {
  const note = h("span", { role: "status" });
  const isTaken = () => Object.hasOwn(report.instruments, name.value.trim());
  const oninput = () => show(note, isTaken() && "It exists, and will be replaced.");
  const name = h("input", {
    required: true,
    // The name goes into the address, where a slash would lead to another route.
    pattern: "\\s*[\\w.\\-]+\\s*",
    title: NAME_RULE,
    placeholder: NAME_RULE,
    autocapitalize: "off",
    spellcheck: "false",
    oninput,
  });
  const method = select([...METHODS]);
  let standards = source;
  function build() {
    if (!standards) throw new Error("No standards have been read yet.");
    const route = path`models/${report.model}/instruments/${name.value.trim()}`;
    return requestFor(standards, route, { method: method.value }, "PUT");
  }
  return proposeVersion(report, inputs, {
    heading: "Add an instrument",
    content: [
      fields(field("Instrument name", name, note), field("Correction", method)),
      !source && standardsFromFiles(report, (read) => (standards = read)),
    ],
    action: "Add instrument",
    isWide: !source,
    build,
    tab: "instruments",
  });
}
