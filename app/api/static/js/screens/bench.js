// A released model at the instrument: one answer, large enough to read from afar.

import { newSamples, typedSamples } from "../parts/asking/new-samples.js";
import { fieldsOf, optionsDrawer, optionWords } from "../parts/asking/options.js";
import { outOfControl } from "../parts/asking/out-of-control.js";
import { recordBox, recording } from "../parts/asking/recording.js";
import { replicateOptions } from "../parts/asking/replicates.js";
import { typedForm } from "../parts/asking/typed.js";
import { button, linkButton } from "../parts/controls.js";
import { h, icon, show } from "../parts/dom.js";
import { actions, badge, empty } from "../parts/layout.js";
import { versionBadge } from "../parts/status.js";
import { go, modelLink } from "../routes.js";
import { ask } from "../service/batch.js";
import { currentOf, readListing, readMonitors } from "../service/listing.js";
import { recorderFor } from "../service/recorder.js";
import { scanBoard } from "./bench/scans.js";
import { releaseDialog } from "./versions/release.js";

/** A slow monitor must not hold an answer back for long. Its alarm then comes after it. */
const MONITOR_WAIT_MS = 2000;

function notReleased(report) {
  const release = async () => (await releaseDialog(report)) && go(modelLink(report.model, "bench"));
  const line =
    "The bench answers only with a version that somebody has released, so that no change reaches it unseen.";
  const buttons = [
    button(`Release version ${report.version}`, release, { class: "primary" }),
    linkButton("Read its report first", modelLink(report.model, "report")),
  ];
  return { content: empty("stamp", `${report.model} is not released`, line, buttons) };
}

/** With no version named, the service answers with the one that is released at that moment. */
async function askReleased(report, monitors, samples, options, reading) {
  const asked = await ask(report, "predict", samples, options, reading);
  if (asked.report !== report) await readListing();
  if (!currentOf(report.model)?.released) {
    throw new Error(`${report.model} was replaced by a model that is not released.`);
  }
  await Promise.race([monitors, new Promise((resolve) => setTimeout(resolve, MONITOR_WAIT_MS))]);
  return asked;
}

function bench(first, earlier) {
  const { model } = first;
  const [board, record] = [earlier?.board ?? scanBoard(), earlier?.record ?? recordBox()];
  const [replicates, alarm] = [replicateOptions(), outOfControl(model)];
  const drawer = optionsDrawer(first, replicates.content, showSettings, earlier?.drawer);
  const { zone, paste } = newSamples(first, "Drop a scan anywhere, or paste it with Ctrl+V.", take);
  const form = !first.spectrum && typedForm(first, (sample) => take(typedSamples(sample)));
  const settings = actions();
  let report = first;

  const chosen = () => ({ ...drawer.values(), ...replicates.values() });
  function showSettings() {
    // Where there are several instruments, the first is named too, lest it be chosen by oversight.
    const usual = Object.keys(report.instruments).length > 0 && "the first";
    const words = optionWords({ ...chosen(), instrument: chosen().instrument ?? usual });
    show(
      settings,
      versionBadge(report),
      words.map((one) => badge(one)),
    );
  }
  function arrange() {
    zone.classList.toggle("slim", Boolean(board.shown()));
  }
  function clear() {
    board.clear();
    arrange();
  }
  async function take(samples) {
    const [scan, isToRecord] = [board.add(samples.name), record.input.checked];
    arrange();
    try {
      drawer.requireValid();
      const monitors = readMonitors().then(showAlarm, () => null);
      const asked = await askReleased(report, monitors, samples, chosen(), drawer.reading());
      const recorded = recording(asked, recorderFor(model, "predict", samples));
      if (asked.reading) drawer.suggest(Object.keys(asked.reading.columns));
      alarm.distrust(asked);
      board.update(scan, { asked, record: recorded });
      if (isToRecord) recorded.start();
    } catch (error) {
      board.update(scan, { error });
    }
  }
  function showAlarm() {
    alarm.update();
    const scan = board.shown();
    if (alarm.distrust(scan?.asked)) board.update(scan);
  }
  function onlook() {
    showAlarm();
    board.showAge();
    const current = currentOf(model);
    if (current && current.fingerprint !== report.fingerprint) go();
  }

  // Even a drop that holds no file must take the last answer away.
  zone.addEventListener("drop", clear);
  if (form) form.addEventListener("input", clear);
  const back = linkButton([icon("arrow-left"), "Leave"], modelLink(model), "ghost");
  const heading = h("h1", { tabindex: -1 }, h("span", { class: "owner" }, model), "Bench");
  const top = h(
    "header",
    { class: "head" },
    actions(back, heading, settings),
    actions(record.element, drawer.opener),
  );
  const inputs = h("div", { class: "new-samples" }, zone, actions(paste));
  const work = h(
    "div",
    { class: "work" },
    form,
    h("div", { class: "stack" }, inputs, board.latest),
  );
  const screen = {
    content: h("div", { class: "bench" }, top, alarm.element, work, board.earlier),
    isBare: true,
    onlook,
    onreturn: () => screen.follow(report),
    fields: fieldsOf(first),
    board,
    record,
    drawer,
    follow(later) {
      report = later;
      // Whoever comes to the bench has a new scan. A release leaves the one on show.
      if (!board.latest.isConnected) board.clear();
      alarm.update();
      showSettings();
      arrange();
      return screen;
    },
  };
  if (!earlier?.content.isConnected) board.clear();
  showSettings();
  arrange();
  return screen;
}

export function benchScreen(report, { pinned, earlier }) {
  if (!currentOf(report.model)?.released) return notReleased(report);
  if (!pinned)
    return earlier?.fields === fieldsOf(report) ? earlier.follow(report) : bench(report, earlier);
  location.replace(modelLink(report.model, "bench"));
  return { content: [], isBare: true, isSpent: true };
}
