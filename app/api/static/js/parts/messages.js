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
    id: "“Id column”",
    join: "“Join on”",
    model: "“Model name”",
    columns: "“Columns”",
    ignore: "“Leave out”",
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

export function inScreenWords(text) {
  const part = (name) => ON_SCREEN.get(name) ?? h("code", {}, name);
  // A sentence may start with an option's name.
 const words = text.replace(/^`(references|samples)`/, (_, name) => sentence(ON_SCREEN.get(name)));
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
