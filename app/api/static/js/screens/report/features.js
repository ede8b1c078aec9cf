// What a model looks at: its spectra, what it leans on, and the search that chose among features.

import { chart, spectraChart, spectralAxis, TONES } from "../../parts/chart.js";
import { h, show } from "../../parts/dom.js";
import { count, featureName, given } from "../../parts/format.js";
import { card, cardWithTools, empty, hint, later, pair, shares } from "../../parts/layout.js";
import { getPart } from "../../service/api.js";
import { someSamples } from "../../service/samples.js";

const MOST_BARS = 12;

/** The stretches of the axis that selected channels cover, each out to halfway to the next. */
function selectedBands(axis, selected) {
  const sorted = axis.toSorted((a, b) => a - b);
  const chosen = new Set(selected);
  const bands = [];
  sorted.forEach((position, i) => {
    if (!chosen.has(position)) return;
    const edge = (other = position) => (position + other) / 2;
    if (chosen.has(sorted[i - 1])) bands.at(-1)[1] = edge(sorted[i + 1]);
    else bands.push([edge(sorted[i - 1]), edge(sorted[i + 1])]);
  });
  return bands;
}

function trainingSpectra(report, { axis, samples }) {
  const { target, classes, selected, selection } = report;
  const byClass = classes && classes.length <= TONES;
  const toneOf = (label) => (classes.includes(label) ? classes.indexOf(label) : "quiet");
  const spectra = samples.map((sample) => ({
    axis,
    spectrum: sample.spectrum,
    title: `${sample.id} (${target} ${given(sample.targets[target])})`,
    tone: byClass ? toneOf(sample.targets[target]) : "main",
    weight: samples.length > TONES ? "faint" : "",
  }));
  // An ensemble uses every channel as soon as one member does; the others' choices still show.
  const bands = selectedBands(axis, selected ?? selection.flatMap((member) => member.selected));
  const legend = byClass ? classes.map((label, tone) => [given(label), tone]) : [];
  if (bands.length) legend.push([selected ? "Selected channels" : "Selected by a member", "mark"]);
  return spectraChart("Training spectra", spectra, report.spectrum, { bands, legend, height: 150 });
}

export function spectraCard(report) {
  const note = h("span");
  async function plot() {
    const some = await someSamples(report);
    const total = count(some.total, "sample");
    show(note, hint(`${some.samples.length} of ${total}, as measured`));
    return trainingSpectra(report, some);
  }
  return cardWithTools("Spectra", note, later(plot));
}

async function importancePlots(report) {
  const { target, spectrum } = report;
  const { features, importance } = await getPart(report, "importance", { target });
  const all = features.map((feature, place) => [feature, importance[place]]);
  const channels = all
    .filter(([feature]) => typeof feature === "number")
    .sort((a, b) => a[0] - b[0]);
  const columns = all.filter(([feature]) => typeof feature === "string");
  const curve = {
    x: channels.map(([x]) => x),
    y: channels.map(([, share]) => 100 * share),
    tone: "mark",
  };
  const titles = { ...spectralAxis(spectrum?.axis_unit), yTitle: "Share (%)" };
  const whole = [["Spectrum", channels.reduce((sum, [, share]) => sum + share, 0)]];
  return [
    channels.length > 0 &&
      chart({ label: "Importance along the spectrum", ...titles, height: 150, curves: [curve] }),
    columns.length > 0 && shares([...(channels.length ? whole : []), ...columns], MOST_BARS),
  ];
}

export function importanceCard(report) {
  const note = hint("What the model leans on, which need not cause the target");
  return cardWithTools(
    "Importance",
    note,
    later(() => importancePlots(report)),
  );
}

export function importanceView(report) {
  if (!report.spectrum) return importanceCard(report);
  return h("div", { class: "stack fills" }, spectraCard(report), importanceCard(report));
}

function historyCard(heading, history) {
  const x = history.map((_, generation) => generation + 1);
  const curves = [
    { x, y: history.map((one) => one.median_fitness), tone: "quiet" },
    { x, y: history.map((one) => one.best_fitness), tone: "main", weight: "bold" },
  ];
  const legend = [
    ["Best", "main"],
    ["Median", "quiet"],
  ];
  const titles = { xTitle: "Generation", yTitle: "Score (lower is better)" };
  const [first, last] = [history[0], history.at(-1)];
  return card(
    heading,
    chart({ label: "Score by generation", ...titles, wholeX: true, height: 300, curves, legend }),
    hint(
      `The best set went from ${first.n_features} to ${count(last.n_features, "feature")}. `,
      "The score steers the search and is optimistic: it is not the model's error.",
    ),
  );
}

export function selectionView({ selection, recipe, target }) {
  if (!selection.length) return empty("crop", "No selection", `All features serve ${target}.`);
  return selection.map(({ member, history, frequency }) => {
    const whose = recipe.learner.members ? `, member ${member + 1}` : "";
    const chosen = frequency.map(({ feature, share }) => [featureName(feature), share]);
    const note =
      "The share of validation folds that chose each. Low shares mean that others serve as well.";
    return pair(
      history.length > 0 && historyCard(`Genetic search${whose}`, history),
      chosen.length > 0 &&
        card(`Most often selected${whose}`, shares(chosen, MOST_BARS), hint(note)),
    );
  });
}
