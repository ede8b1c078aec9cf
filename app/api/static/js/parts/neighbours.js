// A sample beside the known samples nearest to it.

import { sampleLink } from "../routes.js";
import { checkFingerprint, send } from "../service/api.js";
import { samplesAt } from "../service/samples.js";
import { spectraChart, TONES } from "./chart.js";
import { h } from "./dom.js";
import { count, given, number, percent, span } from "./format.js";
import { card, hint } from "./layout.js";
import { named, numeric, pagedTable, prose, table } from "./table.js";

const MOST_CAUSES = 2;

function causes({ contributions }) {
  const words = ({ column, band, share }) =>
    `${band ? span(band, "–") : column}\u00a0(${percent(share, 0)})`;
  return contributions.slice(0, MOST_CAUSES).map(words).join(", ");
}

function overlay(report, sample, axis, nearest) {
  const theirs = nearest.map(({ id: title, spectrum }, tone) => ({ axis, spectrum, title, tone }));
  const own = {
    axis: sample.axis ?? axis,
    spectrum: sample.spectrum,
    title: "This sample",
    tone: "mark",
    weight: "bold",
  };
  const legend = [own, ...theirs].map(({ title, tone }) => [title, tone]);
  const label = "The sample's spectrum over its neighbours'";
  return spectraChart(label, [...theirs, own], report.spectrum, { legend });
}

function sideBySide({ columns }, sample, nearest) {
  // The service matches column names in any letter case.
  const loosely = (name) =>
    Object.keys(sample).find((key) => key.toLowerCase() === name.toLowerCase());
  const own = ({ name }) => h("strong", {}, given(sample[name in sample ? name : loosely(name)]));
  const theirs = nearest.map((one) => named(one.id, ({ name }) => given(one.columns[name])));
  const all = [named("Column", ({ name }) => name), named("This sample", own), ...theirs];
  return table("The sample's columns beside its neighbours'", all, columns);
}

export async function neighboursCard(report, sample, options) {
  const { target } = report;
  const json = { ...options, explain: true, samples: [sample] };
  const reply = checkFingerprint(report, await send({ method: "POST", path: "predict", json }));
  const [{ neighbours }] = reply.predictions;
  if (!neighbours?.length) return null;
  const index = neighbours.slice(0, TONES).map((one) => one.index);
  const { axis, samples } = await samplesAt(report, index);
  const nearest = index.map((row) => samples.find((one) => one.index === row));
  const weighted = neighbours[0].weight !== null;
  const columns = [
    named("Neighbour", ({ id }) => h("a", { href: sampleLink(id) }, id)),
    (report.classes ? named : numeric)(target, (one) => given(one.target)),
    numeric("Distance", (one) => number(one.distance, 3)),
    weighted && numeric("Weight", (one) => percent(one.weight)),
    prose("Differs most in", causes),
  ];
  const role = weighted
    ? `The answer comes from these ${count(neighbours.length, "sample")}, by their weights.`
    : "They are shown for comparison: the answer is not their mean.";
  return card(
    "Nearest known samples",
    report.spectrum && overlay(report, sample, axis, nearest),
    pagedTable("Neighbours", columns, neighbours, TONES),
    hint(`${report.neighbour_space}. ${role}`),
    report.columns.length > 0 && sideBySide(report, sample, nearest),
  );
}
