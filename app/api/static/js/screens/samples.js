// A model's training samples: searching, adding, editing and retiring them.

import { actionButton, button, searchField } from "../parts/controls.js";
import { h, icon } from "../parts/dom.js";
import { count, given, withUnit } from "../parts/format.js";
import { offerAddition } from "../parts/known/addition.js";
import { cardWithTools, hint, screenOnly, stack, unseen } from "../parts/layout.js";
import { saveMenu } from "../parts/saving.js";
import { editedElsewhere } from "../parts/status.js";
import { fetchedPages, named, numeric, plain, table } from "../parts/table.js";
import { sampleLink } from "../routes.js";
import { getPart, path } from "../service/api.js";
import { offerEdit } from "./samples/editing.js";
import { changeNews } from "./samples/news.js";
import { offerRetirement } from "./samples/retirement.js";

const PAGE_ROWS = 25;
const MOST_COLUMNS = 12;

function columnsOf({ targets, id_column: idColumn }, samples) {
  const others = Object.keys(samples[0].columns)
    .filter((name) => name !== idColumn)
    .slice(0, MOST_COLUMNS);
  const kindOf = (name) =>
    samples.some((one) => typeof one.columns[name] === "number") ? numeric : plain;
  return [
    named("Sample", ({ id }) => h("a", { href: sampleLink(id) }, id)),
    ...Object.entries(targets).map(([name, { unit, classes }]) =>
      (classes ? named : numeric)(withUnit(name, unit), (one) =>
        h("strong", {}, given(one.targets[name])),
      ),
    ),
    ...others.map((name) => kindOf(name)(name, (one) => given(one.columns[name]))),
  ];
}

function changeColumn(report, progress) {
  const tool = (picture, label, work) =>
    actionButton(icon(picture), work, { class: "ghost", "aria-label": label, title: label });
  const cell = ({ id }) => [
    tool("pencil", `Edit ${id}`, () => offerEdit(report, id, progress.inputs, { tab: "samples" })),
    tool("trash-2", `Retire ${id}`, () => offerRetirement(report, id, progress)),
  ];
  return { title: unseen("Changes"), cell, kind: "changes screen-only" };
}

export function samplesScreen(report, { editable }) {
  const { model, version } = report;
  const progress = { inputs: h("fieldset", { class: "samples" }), outcome: stack() };
  const changes = editable && changeColumn(report, progress);
  let search = "";

  const pages = fetchedPages(PAGE_ROWS, async (offset, limit) => {
    const { total, samples } = await getPart(report, "samples", { offset, limit, search });
    const content = total
      ? table("Samples", [...columnsOf(report, samples), changes], samples)
      : hint(`No sample's name holds “${search}”.`);
    return { total, content };
  });
  const finder = searchField("Find a sample", (text) => {
    search = text;
    pages.restart();
  });
  const save = saveMenu(`${model}-v${version}-samples`, (sheet) => ({
    method: "GET",
    path: path`models/${model}/samples`,
    query: { version, ...sheet },
  }));
  const add = () => offerAddition(report, progress.inputs);
  const heading = count(report.n_samples, "known sample");
  progress.inputs.append(cardWithTools(heading, screenOnly(finder), pages.element));
  return {
    tools: [save, editable && button([icon("plus"), "Add samples"], add, { class: "primary" })],
    content: [
      editable ? changeNews(report, ["add", "edit", "retire"]) : editedElsewhere(report),
      progress.outcome,
      progress.inputs,
    ],
  };
}
