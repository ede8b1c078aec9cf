// From files to a fitted model.

import { send, upload } from "../api.js";
import { curlBox } from "../curl.js";
import { h, show } from "../dom.js";
import {
  actions,
  card,
  failure,
  field,
  fields,
  folded,
  form,
  hint,
  options,
  select,
  slot,
  stack,
  title,
} from "../parts.js";
import { recipePicker } from "../recipes.js";
import { go, modelLink } from "../routes.js";
import { filePicker } from "../uploads.js";
import { inspect, preview, valueColumns } from "./preview.js";
import { followJob } from "./progress.js";

let draft = null;
let knownModels = [];

/** The form is kept while other views are shown, and so is a fit that is running. */
export function fitView(models) {
  knownModels = models;
  draft ??= newDraft();
  return draft;
}

/** The target, the group and the features, chosen among the columns that were read. */
function columnRoles() {
  const target = select([], { required: true });
  const group = select([]);
  const task = select([
    ["", "From the values"],
    ["regression", "An amount"],
    ["classification", "A class"],
  ]);
  const features = h("fieldset");
  let boxes = [];
  let hasSpectra = false;

  const isFree = (box) => box.value !== target.value && box.value !== group.value;
  function hideTaken() {
    for (const box of boxes) box.parentElement.hidden = !isFree(box);
    features.hidden = !boxes.some(isFree);
  }
  function offer(names, spectra) {
    hasSpectra = spectra;
    for (const [menu, empty] of [
      [target, "Choose…"],
      [group, "None"],
    ]) {
      const earlier = menu.value;
      show(menu, options([["", empty], ...names])).value = names.includes(earlier) ? earlier : "";
    }
    if (names.length === 1) target.value = names[0];
    boxes = names.map((value) => h("input", { type: "checkbox", value, checked: !spectra }));
    const legend = spectra ? "Columns to use beside the spectrum" : "Columns to use";
    const labels = boxes.map((box) => h("label", { class: "choice" }, box, box.value));
    show(features, h("legend", {}, legend), actions(labels));
    hideTaken();
  }
  function values() {
    // The service uses every column of a table unless told not to, and none beside a spectrum.
    const changed = boxes
      .filter((box) => isFree(box) && box.checked === hasSpectra)
      .map((box) => box.value);
    const exceptions = hasSpectra
      ? { columns: JSON.stringify(Object.fromEntries(changed.map((name) => [name, {}]))) }
      : { ignore: JSON.stringify(changed) };
    return {
      target: target.value,
      task: task.value,
      group: group.value,
      ...(changed.length && exceptions),
    };
  }
  for (const menu of [target, group]) menu.addEventListener("change", hideTaken);
  const menus = [
    field("Target", target, "The column to predict."),
    field("Task", task, "What the target is."),
    field("Group", group, "Marks replicates of one specimen."),
  ];
  return { menus, features, offer, values, onlySpectra: () => hasSpectra && !values().columns };
}

function nameField() {
  const note = h("span", {}, "Letters, digits, - and _.");
  const usual = note.textContent;
  const oninput = () => {
    const known = knownModels.some(({ model }) => model === input.value.trim());
    note.textContent = known ? "This model exists: the fit becomes its next version." : usual;
  };
  const input = h("input", { required: true, autocapitalize: "off", spellcheck: "false", oninput });
  return { input, element: field("Model name", input, note) };
}

function newDraft() {
  const reading = slot();
  const roles = columnRoles();
  const name = nameField();
  const recipe = recipePicker();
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
    actions(start),
    asCurl,
  );
  const settings = card("2. Target and recipe", choices);
  const samples = card("1. Known samples", picker.element, reading.element);
  const inputs = h("fieldset", { class: "stack" }, samples, settings);
  const lead =
    "Give it samples whose answers are known, and it predicts new ones from the most similar.";
  const view = stack(
    h("header", {}, title("New model"), h("p", { class: "lead" }, lead)),
    inputs,
    outcome,
  );
  settings.hidden = true;
  let latestFiles;

  function read(files) {
    latestFiles = files;
    settings.hidden = true;
    show(outcome);
    reading.load(async () => {
      if (!files) return null;
      const found = await inspect(files);
      if (files !== latestFiles) return null;
      const names = valueColumns(found, files);
      roles.offer(names, Boolean(found.samples[0].spectrum));
      settings.hidden = !names.length;
      showCommand();
      const lacking =
        "These samples have nothing to predict yet. Add a table of reference values above.";
      return [preview(found, files), !names.length && h("p", { class: "notice" }, lacking)];
    }, "Reading…");
  }

  function request(more) {
    const chosen = { model: name.input.value.trim(), recipe: recipe.value(roles.onlySpectra()) };
    return upload("fit", { ...latestFiles, ...roles.values(), ...chosen, ...more });
  }

  function showCommand() {
    command.load(() => asCurl.open && curlBox(request()));
  }

  async function fit() {
    inputs.disabled = true;
    show(outcome, hint("Sending…"));
    try {
      const job = followJob((await send(request({ wait: false }))).job);
      show(outcome, card("3. Fitting", job.element)).querySelector("button").focus();
      const report = await job.finished;
      if (report) return finish(report);
      show(outcome, h("p", { class: "notice", role: "status" }, "The fit was cancelled."));
    } catch (error) {
      show(outcome, failure(error));
    }
    inputs.disabled = false;
    start.focus();
    outcome.scrollIntoView({ block: "nearest" });
  }

  function finish({ model }) {
    const link = modelLink(model);
    if (view.isConnected) {
      draft = null;
      go(link);
    } else {
      inputs.disabled = false;
      show(outcome, h("p", {}, "The fit is done. ", h("a", { href: link }, "See its report.")));
    }
  }

  asCurl.addEventListener("toggle", showCommand);
  choices.addEventListener("change", showCommand);
  return view;
}
