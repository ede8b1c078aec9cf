// A model's training samples: listing, adding and retiring them.

import { getPart, path, remove, send, upload } from "../api.js";
import { h } from "../dom.js";
import { count, given } from "../format.js";
import { actions, button, card, hint, screenOnly, slot } from "../parts.js";
import { go, modelLink } from "../routes.js";
import { controls, numeric, paged, plain, table } from "../table.js";
import { filePicker } from "../uploads.js";
import { inspect, preview } from "./preview.js";

const PAGE_ROWS = 20;
const MOST_COLUMNS = 12;

/** Runs one change at a time, with `area` disabled, and then shows the new version. */
function changer(model, area) {
  const outcome = slot();
  function run(change) {
    area.disabled = true;
    outcome.load(async () => {
      await change().finally(() => (area.disabled = false));
      if (area.isConnected) go(modelLink(model, "samples"));
    }, "Fitting the next version…");
    outcome.element.scrollIntoView({ block: "nearest" });
  }
  return { element: outcome.element, run };
}

function additionCard(model, run) {
  const reading = slot();
  async function offer(files) {
    const found = await inspect(files);
    const add = () => run(() => send(upload(path`models/${model}/samples`, files)));
    return [
      preview(found, files),
      actions(button(`Add ${count(found.n_samples, "sample")}`, add, { class: "primary" })),
    ];
  }
  const picker = filePicker({ withReferences: true }, (files) =>
    reading.load(() => files && offer(files), "Reading…"),
  );
  const note = hint(
    "Adding or retiring samples makes a new version with the same recipe. Earlier versions are kept.",
  );
  return screenOnly(card("Add samples", note, picker.element, reading.element));
}

export function samplesTab(report, { editable }) {
  const { model, target, task } = report;
  const area = h("fieldset", { class: "stack" });
  const changes = changer(model, area);

  function retire({ id }) {
    const ask = () => {
      if (!confirm(`Retire “${id}” and fit a new version without it?`)) return;
      changes.run(async () => remove(path`models/${model}/samples/${id}`));
    };
    return screenOnly(button("Retire", ask, { class: "plain", "aria-label": `Retire ${id}` }));
  }

  async function page(offset, limit) {
    const { samples } = await getPart(report, "samples", { offset, limit });
    const named = Object.entries(samples[0].columns).slice(0, MOST_COLUMNS);
    const columns = [
      plain("Sample", (one) => one.id),
      (task === "regression" ? numeric : plain)(target, (one) => given(one.target)),
      ...named.map(([name, value]) =>
        (typeof value === "number" ? numeric : plain)(name, (one) => given(one.columns[name])),
      ),
      editable && controls(retire),
    ];
    return table("Samples", columns, samples);
  }

  if (editable) area.append(additionCard(model, changes.run));
  area.append(changes.element, card("Training samples", paged(report.n_samples, PAGE_ROWS, page)));
  return area;
}
