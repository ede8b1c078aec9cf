// Predicting samples from files, or one that is typed in.

import { get, path, send, upload } from "../api.js";
import { curlBox } from "../curl.js";
import { h, show } from "../dom.js";
import { span } from "../format.js";
import { card, field, hint, notices, screenOnly, select, slot, stack } from "../parts.js";
import { filePicker } from "../uploads.js";
import { answerCard } from "./answer.js";
import { batchCard } from "./batch.js";
import { neighboursCard } from "./neighbours.js";
import { inspect } from "./preview.js";
import { typedForm } from "./typed.js";

const READ_AT_ONCE = 50;
const LEVELS = [
  ["0.8", "80%"],
  ["0.9", "90%"],
  ["0.95", "95%"],
  ["0.99", "99%"],
];

/** Gives the sample in a row of the files, reading no more of them than is needed. */
function sampleReader(files) {
  let last = {};
  return async (row) => {
    const offset = row - (row % READ_AT_ONCE);
    const found =
      last.offset === offset ? last.found : await inspect({ ...files, offset }, READ_AT_ONCE);
    last = { offset, found };
    return { ...(found.axis && { axis: found.axis }), ...found.samples[row - offset] };
  };
}

async function results(report, request, confidence, sampleAt) {
  const { model, version, predictions, warnings } = await send(request);
  // A refit since the page was opened must not mix two versions in one answer.
  const answered =
    version === report.version ? report : await get(path`models/${model}`, { version });
  const [answer, neighbours] = [stack(), slot()];
  function choose(row) {
    const prediction = predictions[row];
    const name = request.form ? `Sample ${prediction.id}` : "The typed sample";
    const explain = async () => neighboursCard(answered, await sampleAt(row));
    neighbours.load(
      () => prediction.verdict !== "unusable" && explain(),
      "Finding its neighbours…",
    );
    return show(answer, answerCard(answered, name, prediction, confidence));
  }
  choose(0);
  const reveal = (row) => choose(row).scrollIntoView({ block: "nearest" });
  const detail = stack(answer, neighbours.element);
  const batch = predictions.length > 1 && batchCard(answered, predictions, confidence, reveal);
  return [
    notices(warnings),
    batch ? h("div", { class: "list-and-detail" }, batch, detail) : detail,
    screenOnly(card("The same request with curl", curlBox(request))),
  ];
}

export function predictTab(report, { pinned }) {
  const outcome = slot();
  const level = select(LEVELS, { onchange: () => repeat() });
  level.value = "0.95";
  let repeat = () => {};

  async function predict(build, sampleAt) {
    repeat = () => {
      const confidence = Number(level.value);
      const options = { model: report.model, version: pinned ?? undefined };
      const request = build(report.classes ? options : { ...options, confidence });
      return outcome.load(() => results(report, request, confidence, sampleAt), "Predicting…");
    };
    await repeat();
    outcome.element
      .querySelector(".card:has(.figures), [role=alert]")
      ?.scrollIntoView({ block: "nearest" });
  }

  const fromFiles = (files) =>
    files && predict((options) => upload("predict", { ...files, ...options }), sampleReader(files));
  const fromTyped = (sample) =>
    predict(
      (options) => ({ method: "POST", path: "predict", json: { ...options, samples: [sample] } }),
      () => sample,
    );
  const needed = report.spectrum && `A spectrum must cover ${span(report.spectrum.needed_range)}.`;
  const confidence = !report.classes && field("Confidence of the interval", level);
  const inputs = card(
    "New samples",
    h(
      "div",
      { class: "main-and-aside" },
      filePicker({}, fromFiles).element,
      (confidence || needed) && stack(confidence, needed && hint(needed)),
    ),
    report.columns.length > 0 && typedForm(report, fromTyped),
  );
  return [screenOnly(inputs), outcome.element];
}
