// The screen on which new samples are answered, which Predict and Identify fill in.

import { ask, requestAgain } from "../../service/batch.js";
import { recorderFor } from "../../service/recorder.js";
import { requestFor } from "../../service/source.js";
import { button, views } from "../controls.js";
import { curlBox } from "../curl.js";
import { h, icon, show } from "../dom.js";
import { keepingFocus } from "../focus.js";
import { axisUnit, span } from "../format.js";
import { actions, badge, empty, hint, slot, stack } from "../layout.js";
import { failure, notices, tell } from "../messages.js";
import { saveMenu } from "../saving.js";
import { newSamples, typedSamples } from "./new-samples.js";
import { fieldsOf, optionsDrawer, optionWords } from "./options.js";
import { outOfControl } from "./out-of-control.js";
import { recordBox, recording } from "./recording.js";

function dropHelp({ spectrum }, route) {
  const kinds = spectrum ? "CSV, Excel, instrument files, a zip or a folder" : "CSV or Excel";
  const help = `${kinds}. Or paste with Ctrl+V.`;
  // A library is searched over whatever range a spectrum has.
  if (!spectrum || route !== "predict") return help;
  const range = [span(spectrum.needed_range), axisUnit(spectrum.axis_unit)].filter(Boolean);
  return `${help}\nA spectrum must cover ${range.join(" ")}.`;
}

function answersFor(name, asked, record, makers) {
  const { route, source, options, check, reply } = asked;
  const origin = actions(
    hint(`${name}, answered by version ${reply.version}`),
    optionWords({ ...options, check }).map((words) => badge(words, "quiet")),
  );
  origin.classList.add("origin");
  // The service's sheet knows nothing of the monitor, so its name has to warn.
  const stem = `${reply.model}-${route}${asked.isOutOfControl ? "-out-of-control" : ""}`;
  const save = saveMenu(stem, (sheet) => requestAgain(asked, sheet));
  const remarks = [record.remarks, notices(reply.warnings, reply.skipped)];
  const shown = views("Views of the answers", makers, [origin, actions(record.control, save)]);
  shown.classList.add("answered");
  shown.firstChild.after(...remarks);
  return [shown, curlBox(() => requestFor(source, route, options)).element];
}

/**
 * `beside` are fields that stay in view, `options` fields for the drawer, and `values()` gives the
 * request's options from both. `views(asked)` gives a function for each view of the answers.
 * `typed(take)` makes a form for one sample, if the model can take one.
 */
export function answeringScreen(first, { pinned, earlier }, own) {
  if (earlier?.fields === fieldsOf(first)) return earlier.follow(first);
  const { route, beside, values, typed } = own;
  // The answers outlive a change of the model, as they name their version.
  const [area, record] = [earlier?.area ?? slot(), earlier?.record ?? recordBox()];
  const drawer = optionsDrawer(first, own.options, askAgain, earlier?.drawer);
  const { zone, paste } = newSamples(first, dropHelp(first, route), take);
  const form = typed?.((sample) => take(typedSamples(sample), true));
  const type = form && button([icon("keyboard"), "Type one in"], startTyping, { class: "type" });
  const alarm = outOfControl(first.model);
  const inputs = h("div", { class: "new-samples screen-only" }, zone, actions(paste, type));
  const extras = beside && h("div", { class: "beside screen-only", onchange: askAgain }, beside);
  const element = h(
    "div",
    { class: "answering" },
    form,
    stack(h("div", { class: "inputs" }, inputs, extras), area.element),
  );
  let [report, batch] = [first, earlier?.batch() ?? null];

  const chosen = () => ({ version: pinned, ...drawer.values(), ...values() });
  const countOptions = () => drawer.count(optionWords(chosen()).length);
  function arrange(isTyping) {
    element.classList.toggle("typing", isTyping);
    zone.classList.toggle("slim", area.element.hasChildNodes());
  }
  function startTyping() {
    arrange(true);
    form.querySelector("input, select").focus();
  }
  async function answer(samples, isLatest) {
    drawer.requireValid();
    const asked = await ask(report, route, samples, chosen(), drawer.reading());
    const recorded = recording(asked, samples.recorder);
    // Samples are recorded even if newer ones came meanwhile, but not if other options did.
    if (samples.isToRecord && (isLatest() || samples !== batch)) {
      samples.isToRecord = false;
      recorded.start();
    }
    if (asked.reading) drawer.suggest(Object.keys(asked.reading.columns));
    if (!isLatest()) return null;
    alarm.distrust(asked);
    samples.shown = { asked, recorded };
    return draw(samples);
  }
  function draw({ name, shown }) {
    const { asked, recorded } = shown;
    return answersFor(name, asked, recorded, own.views(asked));
  }
  function showAlarm() {
    alarm.update();
    if (!alarm.distrust(batch?.shown?.asked)) return;
    keepingFocus(area.element, () => show(area.element, draw(batch)));
  }
  function load(samples) {
    element.classList.remove("edited");
    samples.shown = null;
    return area.load((isLatest) => answer(samples, isLatest), "Working…");
  }
  function take(samples, isTyping = false) {
    batch = {
      ...samples,
      recorder: recorderFor(first.model, route, samples),
      isToRecord: record.input.checked,
    };
    load(batch);
    arrange(isTyping);
  }
  async function askAgain() {
    countOptions();
    const samples = batch;
    // Until it is known whether they were recorded, the answers stay as they were sent.
    try {
      await samples?.recorder.settle();
    } catch (error) {
      return tell(failure(new Error(`The options were not applied. ${error.message}`)));
    }
    if (samples && samples === batch) load(samples);
  }

  form?.addEventListener("input", () => element.classList.toggle("edited", Boolean(batch?.sample)));
  countOptions();
  const isForTyping = Boolean(form) && !first.spectrum;
  if (isForTyping && !batch) {
    const line = "Its answer appears here. For many at once, drop a file.";
    show(area.element, empty("keyboard", "Type in a sample", line));
  }
  arrange(isForTyping);
  const screen = {
    content: [alarm.element, element],
    tools: [record.element, drawer.opener],
    onlook: showAlarm,
    onreturn: showAlarm,
    fields: fieldsOf(first),
    area,
    record,
    drawer,
    batch: () => batch,
    follow(later) {
      report = later;
      return screen;
    },
  };
  return screen;
}
