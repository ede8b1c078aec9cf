// Taking new samples, to predict or identify: dropped, or pasted. Each lot replaces the last.

import { button, field, form } from "./controls.js";
import { h } from "./dom.js";
import { dropZone } from "./drop.js";
import { span } from "./format.js";
import { actions, folded } from "./layout.js";
import { readNumbers } from "./numbers.js";
import { readingOptions } from "./reading.js";

const MOST_COPIED_BYTES = 50e6;

/** Instruments write each scan over the last, and the page reads a sample again to explain it. */
async function copies(files) {
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_COPIED_BYTES) return files;
  const copy = async (file) => new File([await file.arrayBuffer()], file.name);
  return Promise.all(files.map(copy)).catch(() => files);
}

/** Calls `take(source, isNew)`. The samples are not new if only their reading options changed. */
export function newSamples(report, verb, take) {
  let files = null;
  const options = readingOptions(() => files && takeFiles(files, false));
  const text = h("textarea", { rows: 4, required: true, spellcheck: "false", wrap: "off" });

  function takeFiles(file, isNew = true) {
    files = file;
    take({ form: { file, ...options.values() } }, isNew);
  }
  function paste() {
    const spectrum = report.spectrum && readNumbers(text.value);
    if (!spectrum) return takeFiles([new File([text.value], "pasted.txt")]);
    files = null;
    take({ json: { samples: [{ id: "pasted", spectrum }] } }, true);
  }

  const help = `Rows from a spreadsheet with their headings${report.spectrum ? ", or one spectrum" : ""}.`;
  // A library is searched over whatever range a spectrum has.
  const needed =
    report.spectrum && verb === "Predict"
      ? `. A spectrum must cover ${span(report.spectrum.needed_range)}`
      : "";
  const submit = h("button", { class: "primary" }, `${verb} what is pasted`);
  const clear = button("Clear", () => (text.value = ""));
  return [
    dropZone(
      "Drop or choose sample files",
      `CSV, Excel, instrument files, a zip or a folder${needed}`,
      async (dropped) => takeFiles(await copies(dropped)),
    ),
    h(
      "div",
      { class: "folds" },
      folded(
        "Paste instead",
        form(paste, field("Pasted samples", text, help), actions(submit, clear)),
      ),
      options.element,
    ),
  ];
}
