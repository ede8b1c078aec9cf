// Errors, warnings and news, in the words of the screen.

import { h, show } from "./dom.js";
import { sentence, whole } from "./format.js";

const MOST_ALIKE = 3;
const MOST_FOLDED = 200;

/** The service writes the names of options between backticks. These have a place on the page. */
const ON_SCREEN = new Map(
  Object.entries({
    references: "the reference sheet",
    samples: "the samples",
    target: "“Target”",
    task: "“Task”",
    group: "“Group”",
    id: "“Id column” (under Reading options)",
    join: "“Join on”",
    model: "“Model name”",
    columns: "“Columns”",
    levels: "“Order”",
    weight: "“Weight”",
    unit: "“Unit”",
    bounds: "“Lowest” and “Highest”",
    validation: "“Validation”",
    seed: "“Seed”",
    refit: "“Fit again”",
    confidence: "“Confidence”",
    instrument: "“Instrument”",
    method: "“Correction”",
    claimed_column: "“Column of the labels”",
    results: "results",
    record: "“Record the results”",
    since: "“From”",
    until: "“To”",
    crop: "cropped spectrum",
    balanced_accuracy: "the balanced accuracy",
    claimed: "“Name on the label”",
    mixture: "“Look for”",
    encoding: "“Encoding” (under Reading options)",
    decimal: "“Decimal mark” (under Reading options)",
    layout: "“Layout” (under Reading options)",
    sheet: "“Sheet” (under Reading options)",
    axis_unit: "“Axis” (under Reading options)",
    signal: "“Signal” (under Reading options)",
    day_first: "“Dates” (under Reading options)",
    missing: "“Cells with no value” (under Reading options)",
    spectrum_prefix: "“Spectrum's headings” (under Reading options)",
  }),
);

/** Advice that only a program can follow, and what stands for it here. */
const REWORDED = [
  [/,( or)? list (them|the values) as `y`/, ""],
  ["Send it under `spectrum`, or in columns", "It belongs in an instrument's file, or in columns"],
  ["list it in `ignore`", "untick it under “Columns”"],
  ["`day_first` to true or false", "`day_first`"],
  ["Head it `id`, or name it with the option `id`", "Name it as `id`"],
  [', leave it empty, or fit with the kind "nominal"', " or leave it empty"],
  [/`task` to "regression"/, "`task` to “An amount”"],
  [/`task` to "classification"/, "`task` to “A class”"],
  [/^`references`/, "The reference sheet"],
];

export function inScreenWords(text) {
  const part = (name) => ON_SCREEN.get(name) ?? h("code", {}, name);
  const words = REWORDED.reduce((before, pair) => before.replace(...pair), text);
  return words.split(/`([\w.[\]]+)`/).map((piece, place) => (place % 2 ? part(piece) : piece));
}

/** `kind` is "good", "bad" or absent. */
export const notice = (content, kind = "") =>
  h("p", { class: `notice ${kind}`, role: "status" }, content);

export const failure = (error) =>
  h("p", { class: "notice bad", role: "alert" }, inScreenWords(error.message));

/** Says something above whatever screen is shown, until another is. */
export const tell = (...content) => show(document.getElementById("news"), content);

function listed(heading, details, kind = "") {
  const lines = (texts) => texts.map((text) => h("p", {}, inScreenWords(text)));
  const [first, rest] = [details.slice(0, MOST_ALIKE), details.slice(MOST_ALIKE)];
  const more = h(
    "details",
    {},
    h("summary", {}, `${rest.length} more`),
    lines(rest.slice(0, MOST_FOLDED)),
  );
  return h(
    "li",
    { class: `notice ${kind}` },
    h("strong", {}, `${heading}. `),
    lines(first),
    rest.length > 0 && more,
  );
}

/** A reply's warnings or flags, with those of one code together, after what it `skipped`. */
export function notices(list, skipped = []) {
  const reasons = skipped.map(({ source, detail }) =>
    detail.includes(source) ? detail : `${source}: ${detail}`,
  );
  const codes = [...new Set(list.map(({ code }) => code))];
  const details = (code) => list.filter((one) => one.code === code).map((one) => one.detail);
  return h(
    "ul",
    { class: "stack notices" },
    skipped.length > 0 && listed(`Skipped ${whole(skipped.length)}`, reasons, "bad"),
    codes.map((code) => listed(sentence(code), details(code))),
  );
}
