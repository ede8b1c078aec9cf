// Everything that a fit takes besides its samples, for a new model or one that is fitted again.

import { field, options, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { card, fields, folded } from "../../parts/layout.js";
import { spectraOf } from "../../parts/preview.js";
import { columnPicker } from "./columns.js";
import { cropPicker } from "./crop.js";
import { recipePicker, splitCrop } from "./recipe.js";
import { targetPicker } from "./targets.js";

const TASKS = [
  ["", "From the values"],
  ["regression", "An amount"],
  ["classification", "A class"],
];

function validationMenu(earlier = "auto") {
  const folds = [...new Set([10, 5, earlier])]
    .filter(Number.isInteger)
    .map((n) => [String(n), `${n} folds`]);
  return select(
    [["auto", "Automatic"], ["leave_one_out", "Leave one out"], ...folds, ["none", "None"]],
    String(earlier),
  );
}

/** The task that all of a model's targets share, if they do. */
function sharedTask({ targets }) {
  const tasks = new Set(Object.values(targets).map(({ task }) => task));
  return tasks.size === 1 ? [...tasks][0] : "";
}

/** Starts from the settings of `report`, if one is given. `last` ends the last card. */
export function fitSettings(report, ...last) {
  const earlier = report && splitCrop(report.requested);
  const columns = columnPicker(report);
  let naming;
  // A column that names the samples is their id, unless it is what is to be predicted.
  const idColumn = () => (targets.names().includes(naming) ? undefined : naming);
  const reserve = () => columns.reserve([...targets.names(), group.value, naming]);
  const targets = targetPicker(report?.targets, reserve);
  const group = select([report?.group ?? ""], null, { onchange: reserve });
  const task = select(TASKS, report ? sharedTask(report) : "");
  const crop = cropPicker(earlier?.ranges ?? []);
  const recipe = recipePicker(earlier?.recipes);
  const validation = validationMenu(report?.procedure.validation);
  const seed = h("input", {
    value: report?.procedure.seed ?? 0,
    inputmode: "numeric",
    pattern: "\\d+",
    required: true,
  });

  const cropCard = card("Spectrum", crop.element);
  const cards = [
    card(
      "What to predict",
      targets.element,
      fields(
        field("Task", task, "What the targets are."),
        field("Group", group, "Marks replicates of one specimen."),
      ),
      columns.element,
    ),
    cropCard,
    card(
      "Recipe",
      recipe.element,
      folded("Validation and seed", fields(field("Validation", validation), field("Seed", seed))),
      last,
    ),
  ];

  /** Takes the samples as /inspect gives them. `names` is a column to name them by, if any. */
  function offer(reading, names) {
    naming = names;
    const spectra = spectraOf(reading);
    const groups = [reading.id_column ?? [], Object.keys(reading.columns)].flat();
    show(group, options([["", "None"], ...new Set(groups)], group.value));
    cropCard.hidden = !spectra.length;
    crop.offer(spectra, reading);
    columns.offer(reading, spectra.length > 0);
    targets.offer(reading, spectra.length > 0);
  }

  function values() {
    const { settings, ignore } = columns.values();
    const [names, described] = [targets.names(), [...targets.settings(), ...settings]];
    return {
      target: names.length > 1 ? names : names[0],
      ...(idColumn() && { id: idColumn() }),
      task: task.value || undefined,
      group: group.value || null,
      columns: described.length ? Object.fromEntries(described) : null,
      ignore,
      recipe: recipe.value(columns.isSpectrumAlone(), crop.value()),
      validation: Number(validation.value) || validation.value,
      seed: seed.value,
    };
  }
  return { cards, offer, values };
}
