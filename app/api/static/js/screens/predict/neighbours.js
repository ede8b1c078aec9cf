// A sample, as the model saw it, beside the known samples nearest to it.

import { valueText } from "../../parts/answers/values.js";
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
const CHART_HEIGHT = 180;

const OWN = "This sample";

function mainDifference({ contributions: [first] }) {
  return (
    first && `${first.band ? span(first.band, "–") : first.column} (${percent(first.share, 0)})`
  );
}

/** The known samples come in the order of their channels as sent, so they have their own axis. */
function overlay(report, own, nearest) {
  const theirs = nearest
    .slice(0, MOST_DRAWN)
    .map(({ id: title, axis, spectrum }, tone) => ({ axis, spectrum, title, tone }));
  const measured = [...own.axis.keys()].filter((channel) => own.spectrum[channel] !== null);
  const curve = {
    axis: measured.map((channel) => own.axis[channel]),
    spectrum: measured.map((channel) => own.spectrum[channel]),
    title: own.n_replicates > 1 ? "Its most unusual scan" : OWN,
    tone: "ink",
    weight: "bold",
  };
  const label = "The sample's spectrum over its neighbours'";
  return spectraChart(label, [...theirs, curve], report.spectrum, { height: CHART_HEIGHT });
}

/** Cells that differ from the sample's are marked, and the features that have any come first. */
function featureColumns({ columns }, own, nearest) {
  const differs = (one, name) =>
    own.columns[name] !== null && one.columns[name] !== own.columns[name];
  const isShared = ({ name }) => !nearest.some((one) => differs(one, name));
  const column = ({ name, kind }) =>
    (kind === "continuous" ? numeric : plain)(name, (one) =>
      h(differs(one, name) ? "mark" : "span", {}, given(one.columns[name])),
    );
  return columns.toSorted((a, b) => isShared(a) - isShared(b)).map(column);
}

function neighbourTable(report, own, nearest) {
  const ofKnown = (kind, title, cell) => kind(title, (one) => one !== own && cell(one));
  /** The table is the chart's legend too. */
  function name(one) {
    const place = nearest.indexOf(one);
    const tone = one === own ? "ink" : place < MOST_DRAWN ? place : "none";
    const text = one === own ? h("strong", {}, OWN) : h("a", { href: sampleLink(one.id) }, one.id);
    return report.spectrum ? h("span", { class: `drawn tone-${tone}` }, text) : text;
  }
  const least = ROUNDING * nearest.at(-1).distance;
  const apart = ({ distance }) => number(distance && distance < least ? 0 : distance, 3);
  const target = withUnit(report.target, report.unit);
  const columns = [
    named("Sample", name),
    (report.classes ? named : numeric)(target, (one) =>
      one === own ? h("strong", {}, valueText(own.targets[report.target])) : given(one.target),
    ),
    nearest[0].weight !== null && ofKnown(numeric, "Weight", (one) => percent(one.weight, 0)),
    featureColumns(report, own, nearest),
    ofKnown(numeric, "Distance", apart),
    report.spectrum && { ...ofKnown(plain, "Differs most in", mainDifference), kind: "optional" },
  ];
  return table("Neighbours", columns, [own, ...nearest]);
}

export async function neighboursCard(asked, index) {
  const { report } = asked;
  const { axis, predictions } = await askAbout(asked, index, { explain: true, spectra: true });
  const own = { ...predictions[0], axis };
  const listed = own.neighbours.slice(0, MOST_LISTED);
  if (!listed.length) return null;
  const rows = listed.map((one) => one.index);
  const known = await samplesAt(report, report.columns.length ? rows : rows.slice(0, MOST_DRAWN));
  const sampleIn = (row) => known.samples.find((one) => one.index === row);
  const nearest = listed.map((one) => ({ axis: known.axis, ...sampleIn(one.index), ...one }));
  const role =
    listed[0].weight === null
      ? "For comparison: the answer is not their mean."
      : `The answer comes from ${count(own.neighbours.length, "sample")}, by weight.`;
  const scan = report.spectrum && own.n_replicates > 1 && "Its most unusual scan is drawn. ";
  const parts = [
    report.spectrum && overlay(report, own, nearest),
    neighbourTable(report, own, nearest),
  ];
  return cardWithTools(
    "Nearest known samples",
    hint(scan, role),
    h("div", { class: "neighbours" }, parts),
  );
}
