// Everything that a fit takes besides its samples, for a new model or one that is fitted again.

import { button, field, form, options, select } from "../../parts/controls.js";
import { curlBox } from "../../parts/curl.js";
import { dialog } from "../../parts/dialogs.js";
import { h, icon, show } from "../../parts/dom.js";
import { cardWithTools, fields, stack } from "../../parts/layout.js";
import { adapt, firstChoices, freeColumns, groupOf, groupsIn, optionsOf } from "./choices.js";
import { columnsSetting } from "./columns.js";
import { cropSetting } from "./crop.js";
import { librarySetting } from "./library.js";
import { limitsSetting } from "./limits.js";
import { recipeField, recipeSetting } from "./recipe.js";
import { targetPicker } from "./targets.js";
import { validationSetting } from "./validation.js";

const TASKS = [
  ["", "From the values"],
  ["regression", "A quantity"],
  ["classification", "A class"],
];

/**
 * Each is a line that opens a dialog: { title, summary(choices), editor(draft, reading) }, and
 * perhaps `suits(choices)`, `check(draft)`, which throws, and `isWide`. The editor changes a copy
 * of the choices, so that its dialog can be cancelled.
 */
const SETTINGS = [
  limitsSetting,
  librarySetting,
  columnsSetting(freeColumns),
  cropSetting,
  recipeSetting,
  validationSetting,
];

function settingLine(setting, open) {
  const summary = h("span", { class: "hint" });
  const element = button([setting.title, " ", summary, icon("chevron-right")], () => open(setting));
  function draw(choices) {
    element.hidden = setting.suits?.(choices) === false;
    show(summary, (element.title = setting.summary(choices)));
  }
  return { element, draw };
}

/**
 * Starts from the settings of `report`, if one is given. `requestFor(options)` gives the fit's
 * request, and `fit(build, outcome)` sends it. `more` are further fields.
 */
export function fitSettings(report, { requestFor, fit, more }) {
  const choices = firstChoices(report);
  const values = () => optionsOf(choices);
  const build = () => requestFor(values());
  let reading;

  const menuFor = (key, items) => {
    function onchange({ target }) {
      choices[key] = target.value;
      draw();
    }
    return select(items, null, { onchange });
  };
  const [task, group] = [menuFor("task", TASKS), menuFor("group", [])];
  const targets = targetPicker(choices, report, draw);
  const lines = SETTINGS.map((setting) => settingLine(setting, open));
  const json = recipeField(choices, draw);
  const curl = curlBox(build, json.element);
  const [start, outcome] = [h("button", { class: "primary" }, "Fit model"), stack()];

  function draw() {
    task.value = choices.task;
    show(group, options([["", "None"], ...groupsIn(reading)], groupOf(choices)));
    for (const part of [targets, json, ...lines]) part.draw(choices);
    show(outcome);
    curl.update();
  }
  async function open({ title: heading, editor, check, isWide }) {
    const draft = structuredClone(choices);
    function submit() {
      check?.(draft);
      Object.assign(choices, draft);
      draw();
    }
    await dialog({ heading, content: editor(draft, reading), action: "Done", submit, isWide });
  }
  /** Takes the samples as /inspect gives them. `naming` is a column to name them by, if any. */
  function offer(read, naming) {
    adapt(choices, (reading = read), naming, report);
    start.disabled = false;
    draw();
  }

  const element = form(
    () => fit(build, outcome),
    cardWithTools(
      "What to predict",
      targets.add,
      targets.element,
      more,
      fields(field("Task", task), field("Group", group, "Marks replicates")),
      h("div", { class: "settings" }, ...lines.map((line) => line.element)),
      h("div", { class: "stack start" }, outcome, start),
    ),
  );
  element.addEventListener("change", curl.update);
  return { element, curl: curl.element, offer, values, withdraw: () => (start.disabled = true) };
}
