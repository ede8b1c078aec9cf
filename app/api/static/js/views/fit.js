// From files to a fitted model.

import { upload } from "../api.js";
import { curlBox } from "../curl.js";
import { h, show } from "../dom.js";
import {
  actions,
  card,
  field,
  fields,
  folded,
  form,
  select,
  slot,
  stack,
  title,
} from "../parts.js";
import { recipePicker } from "../recipes.js";
import { filePicker } from "../uploads.js";
import { inspect, preview } from "./preview.js";
import { announce, runJob } from "./progress.js";
import { columnRoles } from "./roles.js";

/** By model name, and under "" the form for a new model. */
const drafts = new Map();
let knownModels = [];

/** A form is kept while other views are shown, with its files and any fit that is running. */
export function fitView(model, models) {
  knownModels = models;
  if (!drafts.has(model)) drafts.set(model, newDraft(model));
  return drafts.get(model).show(model);
}

function nameField(value) {
  const note = h("span");
  const attributes = { required: true, autocapitalize: "off", spellcheck: "false", value };
  const input = h("input", { ...attributes, oninput: advise });
  function advise() {
    const known = knownModels.some(({ model }) => model === input.value.trim());
    note.textContent = known
      ? "It exists: this will be its next version."
      : "Letters, digits, - and _.";
  }
  return { input, advise, element: field("Model name", input, note) };
}

function procedureFields() {
  const validation = select([
    ["", "Automatic"],
    ["leave_one_out", "Leave one out"],
    ["10", "10 folds"],
    ["5", "5 folds"],
    ["none", "None"],
  ]);
  const seed = h("input", { placeholder: "0", inputmode: "numeric" });
  const element = folded(
    "Validation and seed",
    fields(field("Validation", validation), field("Seed", seed)),
  );
  return { element, values: () => ({ validation: validation.value, seed: seed.value.trim() }) };
}

function newDraft(key) {
  const reading = slot();
  const roles = columnRoles();
  const name = nameField(key);
  const recipe = recipePicker();
  const procedure = procedureFields();
  const outcome = stack();
  const command = slot();
  const picker = filePicker({ withReferences: true }, read);
  const start = h("button", { class: "primary" }, "Fit model");
  const asCurl = folded("As a curl command", command.element);
  const choices = form(
    fit,
    fields(roles.menus, name.element),
    roles.features,
    recipe.element,
    procedure.element,
    actions(start),
    asCurl,
  );
  const settings = card("2. Target and recipe", choices);
  const samples = card("1. Known samples", picker.element, reading.element);
  const inputs = h("fieldset", { class: "stack" }, samples, settings);
  const draft = { show: withHeading };
  let latestFiles;
  settings.hidden = true;

  function withHeading(model) {
    name.advise();
    const lead = model
      ? "The fit becomes the next version. Earlier versions are kept."
      : "Give it samples whose answers are known, and it predicts new ones from the most similar.";
    const heading = title(model ? `Fit ${model} again` : "New model");
    return [h("header", {}, heading, h("p", { class: "lead" }, lead)), inputs, outcome];
  }

  function read(files) {
    latestFiles = files;
    settings.hidden = true;
    show(outcome);
    reading.load(async () => {
      if (!files) return null;
      const found = await inspect(files);
      if (files !== latestFiles) return null;
      const names = Object.keys(found.columns);
      roles.offer(names, Boolean(found.samples[0].spectrum));
      settings.hidden = !names.length;
      showCommand();
      const lacking =
        "These samples have nothing to predict yet. Add a table of reference values above.";
      return [!names.length && h("p", { class: "notice" }, lacking), preview(found)];
    }, "Reading…");
  }

  function request() {
    const chosen = { model: name.input.value.trim(), recipe: recipe.value(roles.onlySpectra()) };
    return upload("fit", { ...latestFiles, ...roles.values(), ...chosen, ...procedure.values() });
  }

  function showCommand() {
    command.load(() => asCurl.open && curlBox(request()));
  }

  async function fit() {
    const report = await runJob(request, inputs, outcome, start);
    if (!report) return;
    // From now on the form belongs to this model, for trying another recipe on the same files.
    if (drafts.get(key) === draft) drafts.delete(key);
    drafts.set((key = report.model), draft);
    announce(report, inputs.isConnected, "report");
  }

  asCurl.addEventListener("toggle", showCommand);
  choices.addEventListener("change", showCommand);
  return draft;
}
