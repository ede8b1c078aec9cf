// One training sample, or the replicates that share its id.

import { spectraChart } from "../parts/chart.js";
import { actionButton, linkButton } from "../parts/controls.js";
import { h, icon } from "../parts/dom.js";
import { count, given, listSome, number, predicted, withUnit } from "../parts/format.js";
import { badge, card, cardWithTools, explained } from "../parts/layout.js";
import { screenOnly, slot, stack, terms } from "../parts/layout.js";
import { editedElsewhere } from "../parts/status.js";
import { named, numeric, table } from "../parts/table.js";
import { linkHere } from "../routes.js";
import { getPart } from "../service/api.js";
import { samplesNamed, someSamples } from "../service/samples.js";
import { isHeldOut, isLibrary } from "./report/kinds.js";
import { offerEdit } from "./samples/editing.js";
import { changeNews } from "./samples/news.js";
import { offerRetirement } from "./samples/retirement.js";

const MOST_VALUES = 3;

/** Replicates have a value each, which is often the same. */
const distinct = (values, format) => listSome([...new Set(values.map(format))], MOST_VALUES);

const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

async function spectraAmongOthers(report, { axis, samples }) {
  // Other substances would only dwarf it.
  const others = isLibrary(report) ? [] : (await someSamples(report)).samples;
  const curves = (some, look) =>
    some.map(({ id: title, spectrum }) => ({ axis, spectrum, title, ...look }));
  const all = [
    ...curves(others, { tone: "quiet", weight: "faint" }),
    ...curves(samples, { tone: "mark", weight: "bold" }),
  ];
  const legend = [
    ["This sample", "mark"],
    others.length > 0 && ["Other known samples", "quiet"],
  ].filter(Boolean);
  const label = "The sample's spectrum among the others";
  return card("Spectrum", spectraChart(label, all, report.spectrum, { legend, height: 170 }));
}

/** A target's reference value beside its held-out prediction, which for replicates is the mean. */
async function comparison(report, target, samples) {
  const { unit, classes, validation } = report.targets[target];
  const held =
    isHeldOut(report.targets[target]) && (await getPart(report, "validation", { target }));
  const own = (held ? held.predictions : []).filter(
    ({ index, value }) => value != null && samples.some((one) => one.index === index),
  );
  const references = samples.map((one) => one.targets[target]);
  const found = { name: withUnit(target, unit), reference: distinct(references, given) };
  if (!own.length) return found;
  const values = own.map(({ value }) => value);
  if (classes) {
    const isRight = own.every((one) => one.value === one.target);
    const outcome = isRight ? badge("Right", "good") : badge("Wrong", "bad");
    return { ...found, value: distinct(values, given), outcome };
  }
  const format = (value) => predicted(value, [-validation.rmse, validation.rmse]);
  return {
    ...found,
    value: format(mean(values)),
    difference: format(mean(own.map((one) => one.value - one.target))),
    usual: number(validation.rmse, 3),
  };
}

function comparisons(all) {
  const titles = {
    reference: "Reference",
    value: "Predicted, held out",
    difference: "Difference",
    usual: "Typical error",
    outcome: "Outcome",
  };
  const keys = Object.keys(titles).filter((key) => all.some((one) => one[key]));
  if (all.length > 1) {
    const columns = keys.map((key) => numeric(titles[key], (one) => one[key] ?? given(null)));
    return table("The sample's values", [named("Target", ({ name }) => name), columns], all);
  }
  const [only] = all;
  titles.reference = `Reference ${only.name}`;
  return terms("figures", Object.fromEntries(keys.map((key) => [titles[key], only[key]])));
}

function meaning(compared, total) {
  const replicates = total > 1 ? ` It has ${count(total, "replicate")}.` : "";
  const isPredicted = compared.some(({ value }) => value);
  const hasDifference = compared.some(({ difference }) => difference);
  return explained(
    (isPredicted ? "Predicted by a fit that had not seen it." : "It has no held-out prediction.") +
      replicates,
    hasDifference && total > 1 && "The prediction is the mean of theirs.",
    hasDifference &&
      "A difference of over three typical errors suggests a wrong reference value or a faulty scan.",
  );
}

function otherColumns({ id_column: idColumn }, samples) {
  const names = Object.keys(samples[0].columns).filter((name) => name !== idColumn);
  const valuesOf = (name) => samples.map((one) => one.columns[name]);
  const facts = Object.fromEntries(names.map((name) => [name, distinct(valuesOf(name), given)]));
  return names.length > 0 && terms("figures columns", facts);
}

export function sampleScreen(report, { editable }) {
  const content = slot();
  const progress = { inputs: h("fieldset", { class: "stack" }, content.element), outcome: stack() };

  function changeButtons(id) {
    const edit = () => offerEdit(report, id, progress.inputs, { tab: "sample", query: { id } });
    const retire = () => offerRetirement(report, id, progress);
    return [
      actionButton("Retire", retire, { "aria-label": `Retire ${id}` }),
      actionButton([icon("pencil"), "Edit"], edit, {
        class: "primary",
        "aria-label": `Edit ${id}`,
      }),
    ].map(screenOnly);
  }

  async function describe(id) {
    const found = await samplesNamed(report, id);
    const { total, samples } = found;
    if (!total) throw new Error(`Version ${report.version} has no sample “${id}”.`);
    const [spectra, ...compared] = await Promise.all([
      report.spectrum && spectraAmongOthers(report, found),
      ...Object.keys(report.targets).map((target) => comparison(report, target, samples)),
    ]);
    const values = cardWithTools(
      `Sample ${id}`,
      editable && changeButtons(id),
      comparisons(compared),
      meaning(compared, total),
      otherColumns(report, samples),
    );
    return [
      !editable && editedElsewhere(report),
      editable && report.change?.ids.includes(id) && changeNews(report, ["edit"]),
      h("div", { class: "stack sample fills" }, values, spectra),
    ];
  }
  return {
    tools: linkButton([icon("arrow-left"), "All samples"], linkHere("samples")),
    content: [progress.outcome, progress.inputs],
    onquery: ({ id }) => void content.load(() => describe(id), "Loading…"),
  };
}
