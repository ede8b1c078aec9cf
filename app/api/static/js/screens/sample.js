// One training sample, or the replicates that share its id.

import { spectraChart } from "../parts/chart.js";
import { h } from "../parts/dom.js";
import { count, given, number, withUnit } from "../parts/format.js";
import { actions, card, hint, slot, stack } from "../parts/layout.js";
import { retireButton } from "../parts/retirement.js";
import { named, table } from "../parts/table.js";
import { getPart } from "../service/api.js";
import { samplesNamed, someSamples } from "../service/samples.js";

async function spectraAmongOthers(report, { axis, samples }) {
  const others = (await someSamples(report)).samples;
  const curves = (some, look) =>
    some.map(({ id: title, spectrum }) => ({ axis, spectrum, title, ...look }));
  const all = [
    ...curves(others, { tone: "quiet", weight: "faint" }),
    ...curves(samples, { tone: "mark", weight: "bold" }),
  ];
  const legend = [
    ["This sample", "mark"],
    ["Other training samples", "quiet"],
  ];
  return spectraChart("The sample's spectrum among the others", all, report.spectrum, { legend });
}

/** Rows of [heading, cell(sample)]: each target with its held-out prediction, then the columns. */
async function factsOf(report, samples) {
  const rows = [];
  for (const [target, { unit, validation }] of Object.entries(report.targets)) {
    rows.push([withUnit(target, unit), (one) => given(one.targets[target])]);
    if (!validation) continue;
    const { predictions } = await getPart(report, "validation", { target });
    const heldOut = (one) => predictions.find(({ index }) => index === one.index)?.value;
    rows.push([
      `${target}, predicted while held out`,
      (one) => ("rmse" in validation ? number : given)(heldOut(one)),
    ]);
  }
  return [
    ...rows,
    ...Object.keys(samples[0].columns).map((name) => [name, (one) => given(one.columns[name])]),
  ];
}

export function sampleScreen(report, { editable }) {
  const content = slot();
  const progress = { inputs: h("fieldset", {}, content.element), outcome: stack() };

  async function describe(id) {
    const found = await samplesNamed(report, id);
    const { total, samples } = found;
    if (!total) throw new Error(`Version ${report.version} has no sample “${id}”.`);
    const values = samples.map((one, place) =>
      named(total > 1 ? `Replicate ${place + 1}` : "Value", ([, cell]) => cell(one)),
    );
    return card(
      `Sample ${id}`,
      total > 1 && hint(`${count(total, "sample")} have this name.`),
      report.spectrum && (await spectraAmongOthers(report, found)),
      table(
        "The sample's values",
        [named("Column", ([heading]) => heading), values],
        await factsOf(report, samples),
      ),
      editable && actions(retireButton(report, id, progress, { class: "danger" })),
    );
  }
  const onquery = ({ id }) => void content.load(() => describe(id), "Loading…");
  return { content: [progress.inputs, progress.outcome], onquery };
}
