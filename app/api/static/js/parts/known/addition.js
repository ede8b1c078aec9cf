// Adding samples to a model. A dry run shows first what the model makes of them.

import { checkFingerprint, path, send } from "../../service/api.js";
import { requestFor } from "../../service/source.js";
import { instrumentField } from "../controls.js";
import { h } from "../dom.js";
import { count, whole, withUnit } from "../format.js";
import { fields, later, terms } from "../layout.js";
import { notices } from "../messages.js";
import { errorText } from "../scores.js";
import { named, numeric, table } from "../table.js";
import { knownSamples } from "./files.js";
import { smallViews } from "./preview.js";
import { proposeVersion } from "./proposal.js";

function errorTable({ targets }, added) {
  const columns = [
    named("Target", (name) => withUnit(name, targets[name].unit)),
    numeric("Typical error on these", (name) => h("strong", {}, errorText(added.targets[name]))),
    numeric("In validation", (name) => errorText(targets[name].validation)),
  ];
  return table("The model's error on these", columns, Object.keys(added.targets));
}

/** With a `reading` of their files, the samples can be looked at too. */
function findings(report, { added, warnings, skipped }, reading) {
  const errors = () => errorTable(report, added);
  return [
    terms("figures", {
      "To add": count(added.n_samples, "sample"),
      Skipped: skipped.length ? whole(skipped.length) : null,
      Outliers: whole(added.outliers.length),
    }),
    notices(warnings, skipped),
    reading ? smallViews(reading, { Errors: errors }) : errors(),
  ];
}

/** Asks for files, unless a `source` is given. `inputs` are disabled during the fit. */
export function offerAddition(report, inputs, source) {
  const route = path`models/${report.model}/samples`;
  let checked = null;

  async function check(samples, reading, isLatest = () => true) {
    const reply = await send(requestFor(samples, route, { dry_run: true }));
    checkFingerprint(report, reply);
    if (isLatest()) checked = samples;
    return findings(report, reply, reading);
  }
  function fromFiles() {
    const instrument = instrumentField(report, { onchange: () => files.reread() });
    function use({ source: { form }, reading }, isLatest) {
      const measured = { form: { ...form, instrument: instrument.value() } };
      return check(measured, reading, isLatest);
    }
    const files = knownSamples(report, { use, forget: () => (checked = null) });
    return [instrument.element && fields(instrument.element), files.element];
  }
  function build() {
    if (!checked) throw new Error("No samples are ready to be added yet.");
    return requestFor(checked, route);
  }
  return proposeVersion(report, inputs, {
    heading: "Add samples",
    content: source ? later(() => check(source), "Checking…") : fromFiles(),
    action: "Add to the model",
    isWide: true,
    build,
    tab: "samples",
  });
}
