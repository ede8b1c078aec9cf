// One scan: its spectrum among some others, or else its values.

import { spectraChart } from "../../parts/chart.js";
import { h, show } from "../../parts/dom.js";
import { given, listSome } from "../../parts/format.js";
import { hint, slot, spread, terms } from "../../parts/layout.js";
import { inScreenWords } from "../../parts/words.js";

const MOST_NAMES = 3;

/** What is wrong with a scan, in a sentence or two; empty if nothing is. */
export function describeFault({ id, flags, same }) {
  const names = new Set(same.map((other) => (other === id ? "another of this name" : other)));
  const copies = names.size
    ? [`It has the same values as ${listSome([...names], MOST_NAMES)}.`]
    : [];
  return [...flags.map(({ detail }) => inScreenWords(detail)), ...copies].join(" ");
}

/** It opens on the first faulty scan, or else on the sample named `first`. */
export function scanCard(source, scans, first) {
  const [heading, note, content] = [h("h2"), hint(), slot()];

  async function picture(scan) {
    const { spectra, columns } = await source.read(scan, scans.length);
    if (!spectra.length) {
      const values = Object.entries(columns).map(([name, value]) => [name, given(value)]);
      return terms("figures", Object.fromEntries(values));
    }
    const others = source.others.filter(({ title }) => title !== scan.id);
    const all = [
      ...others.map((one) => ({ ...one, tone: "quiet", weight: "faint" })),
      ...spectra.map((one) => ({ ...one, tone: scan.isFaulty ? "bad" : "main", weight: "bold" })),
    ];
    return spectraChart(`The spectrum of ${scan.id}`, all, source.units, { height: 130 });
  }
  function showScan(scan) {
    show(heading, `Sample ${scan.id}`);
    show(note, describeFault(scan));
    content.load(() => picture(scan));
  }
  showScan(
    scans.find(({ isFaulty }) => isFaulty) ?? scans.find(({ id }) => id === first) ?? scans[0],
  );
  const named = { class: "card scan", "aria-label": "The sample that is looked at" };
  return { element: h("section", named, spread(heading, note), content.element), show: showScan };
}
