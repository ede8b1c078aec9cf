// Adding samples to a model. A dry run shows first what the model makes of them.

import { checkFingerprint, path, send } from "../../service/api.js";
import { requestFor } from "../../service/source.js";
import { instrumentField } from "../controls.js";
import { count, number, percent, whole, withUnit } from "../format.js";
import { fields, later, terms } from "../layout.js";
import { notices } from "../messages.js";
import { knownSamples } from "./files.js";
import { smallViews } from "./preview.js";
import { proposeVersion } from "./proposal.js";

function errorsOf(report, added) {
  const { validation, unit } = report.targets[added.target];
  if ("accuracy" in added) {
    return { Accuracy: percent(added.accuracy), "In validation": percent(validation?.accuracy) };
  }
  return {
    [withUnit(`Typical error in ${added.target}`, unit)]: number(added.rmse, 3),
    "In validation": number(validation?.rmse, 3),
  };
}

function findings(report, { added, warnings, skipped }) {
  return [
    terms("figures", {
      "To add": count(added.n_samples, "sample"),
      Skipped: skipped.length ? whole(skipped.length) : null,
      ...errorsOf(report, added),
      Outliers: whole(added.outliers.length),
    }),
    notices(warnings, skipped),
  ];
}

/** Asks for files, unless a `source` is given. `inputs` are disabled during the fit. */
export function offerAddition(report, inputs, source) {
  const route = path`models/${report.model}/samples`;
  let checked = null;

  async function check(samples, isLatest = () => true) {
    const reply = await send(requestFor(samples, route, { dry_run: true }));
    checkFingerprint(report, reply);
    if (isLatest()) checked = samples;
    return findings(report, reply);
  }
  function fromFiles() {
    const instrument = instrumentField(report, { onchange: () => files.reread() });
    async function use({ source: { form }, reading }, isLatest) {
      const measured = { form: { ...form, instrument: instrument.value() } };
      return [await check(measured, isLatest), smallViews(reading)];
    }
    const files = knownSamples(report, { use, forget: () => (checked = null) });
    return [files.element, instrument.element && fields(instrument.element)];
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
