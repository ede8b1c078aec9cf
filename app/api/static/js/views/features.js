// What a model looks at: its training spectra, and the search that chose among the features.

import { getPart } from "../api.js";
import { chart, spectraChart, TONES } from "../chart.js";
import { count, featureName, given } from "../format.js";
import { card, hint, later, pair, shares } from "../parts.js";

const MOST_SPECTRA = 40;
const MOST_VALUES = 400_000;
const MOST_BARS = 10;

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

async function trainingSpectra(report) {
  const { n_samples: total, classes, selected, selection, target } = report;
  const affordable = Math.ceil(MOST_VALUES / report.spectrum.channels);
  const length = Math.min(total, MOST_SPECTRA, affordable);
  const index = Array.from({ length }, (_, i) => Math.floor((i * total) / length));
  const { axis, samples } = await getPart(report, "samples", { index });
  const byClass = classes && classes.length <= TONES;
  const spectra = samples.map((sample) => ({
    axis,
    spectrum: sample.spectrum,
    title: `${sample.id}: ${target} ${given(sample.target)}`,
    tone: byClass ? classes.indexOf(sample.target) : "main",
    weight: "faint",
  }));
  // An ensemble uses every channel as soon as one member does; the others' choices still show.
  const bands = selectedBands(axis, selected ?? selection.flatMap((member) => member.selected));
  const legend = byClass ? classes.map((label, tone) => [given(label), tone]) : [];
  if (bands.length) legend.push([selected ? "Selected channels" : "Selected by a member", "mark"]);
  return [
    spectraChart("Training spectra", spectra, { bands, legend }),
    hint(`${length} of ${count(total, "sample")}, as measured.`),
  ];
}

export function spectraCard(report) {
  return (
    report.spectrum &&
    card(
      "Spectra",
      later(() => trainingSpectra(report)),
    )
  );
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
  const titles = { xTitle: "Generation", yTitle: "Fitness (lower is better)" };
  const [first, last] = [history[0], history.at(-1)];
  return card(
    heading,
    chart({ label: "Fitness by generation", ...titles, wholeX: true, height: 220, curves, legend }),
    hint(
      `The best set went from ${first.n_features} to ${count(last.n_features, "feature")}. `,
      "Fitness steers the search and flatters: it is not the model's error.",
    ),
  );
}

export function selectionCards({ selection, recipe }) {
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
