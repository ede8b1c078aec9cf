// The score plot, on which samples are picked.

import { chart } from "../../parts/chart.js";
import { extent, padded } from "../../parts/chart/axes.js";
import { field, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { number, percent } from "../../parts/format.js";
import { card, cardWithTools, hint, stack } from "../../parts/layout.js";
import { describeFault } from "./scan.js";

const HEADING = "Score plot";
/** With more chosen samples than this, their numbers would hide the plot. */
const MOST_NUMBERED = 40;
const LEAST_SHARE = 1 / 3;

/** The ranges of the sound scans, if faulty ones lie so far out that they would crush them. */
function soundView(dots) {
  const sound = dots.filter(({ scan }) => !scan.isFaulty);
  const range = (some, side) => padded(extent(some.map((dot) => dot[side])), 0.1);
  const size = (some, side) => range(some, side).reduce((low, high) => high - low);
  const isCrushed = (side) => size(sound, side) < LEAST_SHARE * size(dots, side);
  if (!sound.length || !["x", "y"].some(isCrushed)) return null;
  return { x: range(sound, "x"), y: range(sound, "y") };
}

/** `changed()` is called after a pick, and `look(scan)` with a scan that was clicked. */
export function scorePlot(scans, explained, picks, { changed, look }) {
  if (!explained.length) {
    return { element: card(HEADING, hint("It takes two scans that differ.")), update() {} };
  }
  const names = explained.map((share, place) => `PC${place + 1} (${percent(share)})`);
  const choices = names.map((name, place) => [place, name]);
  const [across, up] = [0, Math.min(1, names.length - 1)].map((first) =>
    select(choices, first, { onchange: draw }),
  );
  const place = stack();
  let figure;

  function dots() {
    const isNumbered = picks.ids().length <= MOST_NUMBERED;
    return scans.map((scan) => {
      const rank = picks.rankOf(scan.id);
      const [x, y] = [across, up].map((menu) => scan.scores[menu.value]);
      const title = () => [
        scan.id,
        rank && `Chosen, number ${rank}`,
        describeFault(scan),
        `Scores ${number(x, 3)} and ${number(y, 3)}`,
      ];
      const isChosen = rank && !scan.isFaulty;
      const tone = scan.isFaulty ? "bad" : isChosen ? "main" : scan.same.length ? "warn" : "quiet";
      return { x, y, tone, weight: rank && "bold", text: isNumbered && rank, title, scan };
    });
  }
  function onpick({ scan }) {
    picks.set([scan.id], !picks.rankOf(scan.id));
    changed();
    look(scan);
  }
  /** A box picks the sound scans in it, or unpicks them if they were all picked. */
  function onbox(enclosed) {
    const all = enclosed.map(({ scan }) => scan);
    const missing = all.filter(({ id, isFaulty }) => !isFaulty && !picks.rankOf(id));
    picks.set(
      (missing.length ? missing : all).map(({ id }) => id),
      missing.length > 0,
    );
    changed();
  }
  function draw() {
    const view = soundView(dots());
    const legend = [
      ["Chosen", "main", "dot"],
      ["Not chosen", "quiet", "dot"],
      scans.some(({ isFaulty }) => isFaulty) && [
        view ? "Faulty (see “Show all”)" : "Faulty",
        "bad",
        "dot",
      ],
      scans.some(({ same }) => same.length) && ["Duplicate", "warn", "dot"],
    ].filter(Boolean);
    const advice = "Click a sample, or drag a box, to pick or unpick";
    const titles = { xTitle: names[across.value], yTitle: names[up.value] };
    figure = chart({
      label: HEADING,
      ...titles,
      dots: dots(),
      view,
      legend,
      onpick,
      onbox,
      advice,
      height: 200,
    });
    show(place, figure);
  }
  draw();
  const menus = h(
    "div",
    { class: "actions beside screen-only" },
    field("Across", across),
    field("Up", up),
  );
  return {
    element: cardWithTools(HEADING, menus, place),
    update: () => figure.update({ dots: dots() }),
  };
}
