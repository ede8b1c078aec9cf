// The sample's spectrum with its hits drawn over it, and each hit's score.

import { reasonOf } from "../../parts/answers/outcomes.js";
import { spectraChart, TONES } from "../../parts/chart.js";
import { extent } from "../../parts/chart/axes.js";
import { h, icon } from "../../parts/dom.js";
import { given, number } from "../../parts/format.js";
import { explained, later, spread, unseen, withShare } from "../../parts/layout.js";
import { DECIMAL } from "../../parts/numbers.js";
import { named, numeric, table } from "../../parts/table.js";
import { sampleLink } from "../../routes.js";
import { askAbout } from "../../service/batch.js";

const OWN = "This sample";
const MOST_DRAWN_AT_FIRST = 4;
/** A class model's score is 1 / (1 + d²), where d is the distance as a multiple of its limit. */
const timesLimit = (score) => Math.sqrt(1 / score - 1);
const LIMITS_SHOWN = 3;

const SCORES = {
  library: {
    title: "Score",
    text: (score) => score.toFixed(3).replace("-", "−").replace(".", DECIMAL),
    length: (score) => Math.max(0, score),
    line: "A score of 1 is a perfect match. It is not a probability.",
    more: "The best hit is identified only if it scores well, leads the next clearly, and leaves no band unexplained.",
  },
  class_models: {
    title: "Distance",
    text: (score) => `${number(timesLimit(score), 3)} × limit`,
    length: (score) => Math.min(1, timesLimit(score) / LIMITS_SHOWN),
    line: "A sample fits a class if its distance is within that class's limit.",
    more: "Each limit comes from the class's own samples, and refuses about 1 in 100 of them. The curve is the class's nearest sample.",
  },
};

/** From 0 to 1, since a library's spectra and a query seldom share a brightness. */
function scaled(axis, spectrum, places) {
  const values = places.map((place) => spectrum[place]);
  const [low, high] = extent(values);
  return {
    axis: places.map((place) => axis[place]),
    spectrum: values.map((value) => (value - low) / (high - low || 1)),
  };
}

/** Gives the chart, and a function that draws it again with the hits whose ranks are `drawn`. */
async function overlay(asked, index, drawn) {
  const { axis, results } = await askAbout(asked, index, { spectra: true });
  const [{ spectrum, hits }] = results;
  const places = [...axis.keys()].filter((place) => spectrum[place] !== null);
  const own = { ...scaled(axis, spectrum, places), title: OWN, tone: "ink", weight: "bold" };
  const theirs = hits.map((hit, rank) => ({
    ...scaled(axis, hit.spectrum, places),
    title: given(hit.name),
    tone: rank % TONES,
  }));
  const spectra = () => [own, ...theirs.filter((_, rank) => drawn.has(rank)).reverse()];
  const looks = { yTitle: "Signal, scaled", height: 160 };
  const label = "The hits over the sample's spectrum";
  const chart = spectraChart(label, spectra(), asked.report.spectrum, looks);
  const curve = ({ axis: x, spectrum: y, ...look }) => ({ x, y, ...look });
  return { chart, redraw: () => chart.update({ curves: spectra().map(curve) }) };
}

/** The ranks of the best hit, the one on the label, and those that the decision rests on. */
function decisive({ hits, components, decision, claimed }) {
  const names = [claimed, ...(decision === "mixture" ? components.map(({ name }) => name) : [])];
  const matters = (rank) => rank === 0 || hits[rank].fits || names.includes(hits[rank].name);
  return new Set([...hits.keys()].filter(matters).slice(0, MOST_DRAWN_AT_FIRST));
}

export function hitsCard(asked, answer, index) {
  const { hits } = answer;
  if (!hits.length) return null;
  const { method } = asked.report.identification;
  const [scores, drawn] = [SCORES[method], decisive(answer)];
  let redraw;

  function substance(hit) {
    const [rank, name] = [hits.indexOf(hit), given(hit.name)];
    function onchange({ target }) {
      drawn[target.checked ? "add" : "delete"](rank);
      redraw?.();
    }
    const box = { type: "checkbox", checked: drawn.has(rank), "aria-label": `Draw ${name}` };
    return h(
      "span",
      { class: `hit tone-${rank % TONES}` },
      h("label", {}, h("input", { ...box, onchange })),
      h(
        "a",
        { href: sampleLink(hit.id), class: "clamped", title: `${name}, known sample ${hit.id}` },
        name,
      ),
    );
  }
  function score(hit) {
    const meter = h("span", { class: `meter ${method} ${hit.fits ? "fits" : ""}` });
    const mark = hit.fits && [icon("circle-check"), unseen("Fits: ")];
    return [mark, scores.text(hit.score), withShare(meter, scores.length(hit.score))];
  }
  const picture = later(async () => {
    const made = await overlay(asked, index, drawn);
    redraw = made.redraw;
    return made.chart;
  });
  const columns = [named("Hit", substance), numeric(scores.title, score)];
  return h(
    "section",
    { class: "card hits", "aria-label": "Hits" },
    h("div", { class: "compared" }, picture, table("Hits, best first", columns, hits)),
    spread(
      explained(scores.line, reasonOf(answer, answer.decision), scores.more),
      h(
        "p",
        { class: "legend" },
        h("span", { class: "tone-ink line" }, OWN),
        hits[0].fits && h("b", {}, icon("circle-check"), "Fits"),
      ),
    ),
  );
}
