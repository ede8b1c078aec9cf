// A model's training samples: listing, adding and retiring them.

import { getPart, path, upload } from "../api.js";
import { h } from "../dom.js";
import { count, given } from "../format.js";
import {
  actions,
  button,
  card,
  field,
  fields,
  folded,
  form,
  hint,
  screenOnly,
  slot,
  stack,
} from "../parts.js";
import { numeric, paged, plain, table } from "../table.js";
import { filePicker } from "../uploads.js";
import { inspect, preview } from "./preview.js";
import { announce, runJob } from "./progress.js";

const PAGE_ROWS = 20;
const MOST_COLUMNS = 12;

function additionCard(model, run) {
  const reading = slot();
  async function offer(files) {
    const found = await inspect(files);
    const add = () => run(() => upload(path`models/${model}/samples`, files));
    return [
      preview(found),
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

function retirementForm(retire) {
  const id = h("input", { required: true, autocomplete: "off" });
  const controls = [fields(field("Sample id", id)), actions(h("button", {}, "Retire"))];
  return screenOnly(
    folded(
      "Retire a sample by its id",
      form(() => retire(id.value), controls),
    ),
  );
}

export function samplesTab(report, { editable }) {
  const { model, target, task } = report;
  const area = h("fieldset", { class: "stack" });
  const outcome = stack();

  async function change(build) {
    const changed = await runJob(build, area, outcome, document.activeElement);
    if (changed) announce(changed, area.isConnected, "samples");
  }

  function retire(id) {
    if (!confirm(`Retire “${id}” and fit a new version without it?`)) return;
    change(() => ({ method: "DELETE", path: path`models/${model}/samples/${id}` }));
  }

  function retireButton({ id }) {
    const attributes = { class: "plain", "aria-label": `Retire ${id}` };
    return screenOnly(button("Retire", () => retire(id), attributes));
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
      editable && numeric(h("span", { class: "unseen" }, "Actions"), retireButton),
    ];
    return table("Samples", columns, samples);
  }

  const rows = paged(report.n_samples, PAGE_ROWS, page);
  if (editable) area.append(additionCard(model, change));
  area.append(card("Training samples", editable && retirementForm(retire), rows));
  return [outcome, area];
}
