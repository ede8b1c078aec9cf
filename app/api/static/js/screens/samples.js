// A model's training samples: searching, adding and retiring them.

import { additionCard } from "../parts/addition.js";
import { describeChange } from "../parts/change.js";
import { actionButton, instrumentField, searchField } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count, given, withUnit } from "../parts/format.js";
import { knownSamples } from "../parts/known.js";
import { card, fields, hint, screenOnly, spread, stack, unseen } from "../parts/layout.js";
import { notice } from "../parts/messages.js";
import { firstRows, readingFacts, spectraAsRead } from "../parts/preview.js";
import { retireButton } from "../parts/retirement.js";
import { fetchedPages, named, numeric, plain, table } from "../parts/table.js";
import { sampleLink } from "../routes.js";
import { download, getPart, path } from "../service/api.js";

const PAGE_ROWS = 20;
const MOST_COLUMNS = 12;

function additions(report, inputs) {
  const instrument = instrumentField(report, { onchange: () => samples.reread() });
  const samples = knownSamples(report, async ({ source, reading }) => {
    const measured = { form: { ...source.form, instrument: instrument.value() } };
    const check = await additionCard(report, measured, { inputs, told: reading.warnings });
    return [readingFacts(reading), spectraAsRead(reading), firstRows(reading), check];
  });
  const note = hint(
    "Adding or retiring samples makes a new version with the same recipe. Earlier versions are kept.",
  );
  return screenOnly(
    card(
      "Add samples",
      note,
      instrument.element && fields(instrument.element),
      samples.inputs,
      samples.outcome,
    ),
  );
}

function columnsOf({ targets, id_column: idColumn }, samples) {
  const others = Object.keys(samples[0].columns)
    .filter((name) => name !== idColumn)
    .slice(0, MOST_COLUMNS);
  const kindOf = (name) =>
    samples.some((one) => typeof one.columns[name] === "number") ? numeric : plain;
  return [
    named("Sample", ({ id }) => h("a", { href: sampleLink(id) }, id)),
    ...Object.entries(targets).map(([name, { unit, classes }]) =>
      (classes ? named : numeric)(withUnit(name, unit), (one) => given(one.targets[name])),
    ),
    ...others.map((name) => kindOf(name)(name, (one) => given(one.columns[name]))),
  ];
}

export function samplesScreen(report, { editable }) {
  const { model, version } = report;
  const progress = { inputs: h("fieldset", { class: "stack" }), outcome: stack() };
  const retiring = numeric(unseen("Actions"), ({ id }) =>
    retireButton(report, id, progress, { class: "plain" }),
  );
  let search = "";

  const pages = fetchedPages(PAGE_ROWS, async (offset, limit) => {
    const { total, samples } = await getPart(report, "samples", { offset, limit, search });
    const content = total
      ? table("Samples", [...columnsOf(report, samples), editable && retiring], samples)
      : hint(`No sample's name holds “${search}”.`);
    return { total, content };
  });
  const finder = searchField("Find a sample", (text) => {
    search = text;
    pages.restart();
  });
  const all = {
    method: "GET",
    path: path`models/${model}/samples`,
    query: { version, format: "csv" },
  };
  const save = actionButton("Save all as CSV", () =>
    download(all, `${model}-v${version}-samples.csv`),
  );
  const list = card(
    count(report.n_samples, "training sample"),
    screenOnly(spread(finder, save)),
    progress.outcome,
    pages.element,
  );
  progress.inputs.append(...(editable ? [additions(report, progress.inputs)] : []), list);
  const isOfSamples = ["add", "retire"].includes(report.change?.kind);
  return {
    content: [isOfSamples && notice(`${describeChange(report.change)}.`, "good"), progress.inputs],
  };
}
