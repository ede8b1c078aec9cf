// A sample, as the model saw it, beside the known samples nearest to it.

import { spectraChart, TONES } from "../../parts/chart.js";
import { h } from "../../parts/dom.js";
import { count, given, number, percent, span, withUnit } from "../../parts/format.js";
import { cardWithTools, hint } from "../../parts/layout.js";
import { named, numeric, plain, table } from "../../parts/table.js";
import { sampleLink } from "../../routes.js";
import { askAbout } from "../../service/batch.js";
import { samplesAt } from "../../service/samples.js";

const MOST_LISTED = 50;
const MOST_DRAWN = Math.min(5, TONES);
/** A distance below this share of the largest is only an error of rounding. */
const ROUNDING = 1e-6;
const CHART_HEIGHT = 170;

function mainDifference({ contributions: [first] }) {
  return (
    first && `${first.band ? span(first.band, "–") : first.column} (${percent(first.share, 0)})`
  );
}

function overlay(report, axis, own, nearest) {
  const theirs = nearest.slice(0, MOST_DRAWN).map(({ id: title, spectrum }, tone) => {
    return { axis, spectrum, title, tone };
  });
  const measured = [...axis.keys()].filter((channel) => own.spectrum[channel] !== null);
  const curve = {
    axis: measured.map((channel) => axis[channel]),
    spectrum: measured.map((channel) => own.spectrum[channel]),
    title: own.n_replicates > 1 ? "Its most unusual scan" : "This sample",
    tone: "ink",
    weight: "bold",
  };
  const legend = [curve, ...theirs].map(({ title, tone }) => [title, tone]);
  const label = "The sample's spectrum over its neighbours'";
  return spectraChart(label, [...theirs, curve], report.spectrum, { legend, height: CHART_HEIGHT });
}

/** A column for each feature, in which a cell that differs from the sample's is marked. */
function featureColumns({ columns }, own) {
  return columns.map(({ name, kind }) =>
    (kind === "continuous" ? numeric : plain)(name, (one) => {
      const cell = one.columns[name];
      return cell === own.columns[name] ? given(cell) : h("mark", {}, given(cell));
    }),
  );
}

function neighbourTable(report, own, nearest) {
  const ofKnown = (cell) => (one) => one !== own && cell(one);
  const link = (one) => h("a", { href: sampleLink(one.id) }, one.id);
  const least = ROUNDING * nearest.at(-1).distance;
  const columns = [
    named("Sample", (one) => (one === own ? h("strong", {}, "This sample") : link(one))),
    (report.classes ? named : numeric)(
      withUnit(report.target, report.unit),
      ofKnown((one) => given(one.target)),
    ),
    nearest[0].weight !== null &&
      numeric(
        "Weight",
        ofKnown((one) => percent(one.weight, 0)),
      ),
    featureColumns(report, own),
    numeric(
      "Distance",
      ofKnown((one) => number(one.distance !== null && one.distance < least ? 0 : one.distance, 3)),
    ),
    report.spectrum && {
      title: "Differs most in",
      kind: "optional",
      cell: ofKnown(mainDifference),
    },
  ];
  return table("Neighbours", columns, report.columns.length ? [own, ...nearest] : nearest);
}

export async function neighboursCard(asked, index) {
  const { report } = asked;
  const { axis, predictions } = await askAbout(asked, index, { explain: true, spectra: true });
  const [own] = predictions;
  const listed = own.neighbours.slice(0, MOST_LISTED);
  if (!listed.length) return null;
  const fetched = report.columns.length ? listed : listed.slice(0, MOST_DRAWN);
  const { samples } = await samplesAt(
    report,
    fetched.map((one) => one.index),
  );
  const nearest = listed.map((one) => ({
    ...samples.find(({ index }) => index === one.index),
    ...one,
  }));
  const role =
    listed[0].weight === null
      ? "For comparison: the answer is not their mean."
      : `The answer comes from ${count(own.neighbours.length, "sample")}, by weight.`;
  const parts = [
    report.spectrum && overlay(report, axis, own, nearest),
    neighbourTable(report, own, nearest),
  ];
  return cardWithTools(
    "Nearest known samples",
    hint(role),
    h("div", { class: "neighbours" }, parts),
  );
}
