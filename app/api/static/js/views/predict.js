// Predicting samples from files, or one that is typed in.

import { send, upload } from "../api.js";
import { curlBox } from "../curl.js";
import { h, newId } from "../dom.js";
import { count, sentence, span } from "../format.js";
import {
  actions,
  badge,
  button,
  card,
  field,
  fields,
  form,
  hint,
  later,
  notices,
  options,
  screenOnly,
  select,
  slot,
} from "../parts.js";
import { numeric, pagedTable, plain, prose } from "../table.js";
import { filePicker } from "../uploads.js";
import { answerCard, intervalText, valueText } from "./answer.js";
import { neighboursCard } from "./neighbours.js";
import { inspect } from "./preview.js";

const READ_AHEAD = 50;
const LEVELS = [
  ["0.8", "80%"],
  ["0.9", "90%"],
  ["0.95", "95%"],
  ["0.99", "99%"],
];

/** Anything but a plain number is sent as text, so that the service says what is wrong with it. */
function asNumber(text) {
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) && isFinite(text) ? Number(text) : text;
}

function columnField({ name, kind, levels }) {
  const suggestions = kind === "nominal" && h("datalist", { id: newId() }, options(levels));
  const control =
    kind === "ordinal"
      ? select([["", ""], ...levels])
      : h("input", { list: suggestions?.id, autocomplete: "off" });
  const element = field(name, control);
  if (suggestions) element.append(suggestions);
  function value() {
    const text = control.value.trim();
    if (!text) return null;
    return kind === "continuous" ? asNumber(text) : text;
  }
  return { name, element, value };
}

function spectrumField({ channels }) {
  const control = h("textarea", { rows: 2, required: true });
  const element = field(
    "spectrum",
    control,
    `${count(channels, "value")}, as pasted from a spreadsheet.`,
  );
  const value = () =>
    control.value
      .trim()
      .split(/[,;]?\s+|;/)
      .map(asNumber);
  return { name: "spectrum", element, value };
}

function typedForm({ columns, spectrum }, submit) {
  const inputs = [...columns.map(columnField), ...(spectrum ? [spectrumField(spectrum)] : [])];
  const sample = () => Object.fromEntries(inputs.map(({ name, value }) => [name, value()]));
  return form(
    () => submit(sample()),
    h("h3", {}, "Or type one in"),
    fields(inputs.map(({ element }) => element)),
    actions(h("button", { class: "primary" }, "Predict"), hint("Leave empty what is unknown.")),
  );
}

/** Gives the sample in a row of the files, reading no more of them than is needed. */
async function sampleReader(files) {
  let reading = await inspect(files, READ_AHEAD);
  async function sampleAt(row) {
    if (row >= reading.samples.length) reading = await inspect(files, row + READ_AHEAD);
    const sample = reading.samples[row];
    return reading.axis ? { axis: reading.axis, ...sample } : sample;
  }
  return { sampleAt, warnings: reading.warnings };
}

function batchCard(report, predictions, choose) {
  let chosen = predictions[0];
  function chooser(one) {
    const onclick = ({ target }) => {
      target.closest("table").querySelector("[aria-current]")?.removeAttribute("aria-current");
      target.ariaCurrent = "true";
      chosen = one;
      choose(predictions.indexOf(one));
    };
    return button(one.id, onclick, { class: "plain", "aria-current": one === chosen && "true" });
  }
  const columns = [
    plain("Sample", chooser),
    (report.classes ? plain : numeric)(report.target, (one) => valueText(report, one)),
    !report.classes && numeric("Interval", (one) => intervalText(one) ?? "–"),
    plain("Verdict", (one) => badge(one.verdict, one.verdict)),
    prose("Flags", (one) => [...new Set(one.flags.map((flag) => sentence(flag.code)))].join(", ")),
  ];
  const doubtful = predictions.filter((one) => one.verdict !== "ok").length;
  const tally = hint(
    `${predictions.length - doubtful} ok, ${doubtful} not. Choose a sample to see its neighbours.`,
  );
  return card(
    count(predictions.length, "prediction"),
    tally,
    pagedTable("Predictions", columns, predictions, 10),
  );
}

async function results(report, request, confidence, source) {
  const { model, version, predictions } = await send(request);
  const { sampleAt, warnings } = await source();
  const detail = slot();
  function choose(row) {
    // A refit since the page was opened must not mix two versions in one answer.
    const answered = { ...report, model, version };
    const explain = async () => neighboursCard(answered, predictions[row].id, await sampleAt(row));
    detail.load(() => [
      answerCard(answered, predictions[row], confidence),
      predictions[row].verdict !== "unusable" && later(explain, "Finding its neighbours…"),
    ]);
  }
  choose(0);
  return [
    notices(warnings),
    predictions.length > 1 && batchCard(report, predictions, choose),
    detail.element,
    screenOnly(card("The same request with curl", curlBox(request))),
  ];
}

export function predictTab(report, { pinned }) {
  const outcome = slot();
  const level = select(LEVELS, { onchange: () => repeat() });
  level.value = "0.95";
  let repeat = () => {};

  function predict(build, source) {
    repeat = () => {
      const confidence = Number(level.value);
      const options = { model: report.model, version: pinned ?? undefined };
      const request = build(report.classes ? options : { ...options, confidence });
      return outcome.load(() => results(report, request, confidence, source), "Predicting…");
    };
    repeat().then(
      () => outcome.element.firstChild && outcome.element.scrollIntoView({ block: "nearest" }),
    );
  }

  const picker = filePicker({ withReferences: false }, (files) => {
    if (files)
      predict(
        (options) => upload("predict", { ...files, ...options }),
        () => sampleReader(files),
      );
  });
  const fromTyped = (sample) =>
    predict(
      (options) => ({ method: "POST", path: "predict", json: { ...options, samples: [sample] } }),
      () => ({ sampleAt: () => sample, warnings: [] }),
    );
  const inputs = card(
    "New samples",
    report.spectrum && hint(`A spectrum must cover ${span(report.spectrum.needed_range)}.`),
    picker.element,
    report.columns.length > 0 && typedForm(report, fromTyped),
    !report.classes && fields(field("Confidence of the interval", level)),
  );
  return [screenOnly(inputs), outcome.element];
}
