// Choosing files, by dropping them or from a dialog, and saying how they are to be read.

import { h } from "./dom.js";
import { listSome } from "./format.js";
import { button, field, fields, folded, pair, select, stack } from "./parts.js";

/** A file, or the visible files directly in a folder. */
async function filesOf({ entry, file }) {
  if (!entry?.isDirectory) return file ? [file] : [];
  const reader = entry.createReader();
  const children = [];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) break;
    children.push(...batch.filter((child) => child.isFile && !child.name.startsWith(".")));
  }
  children.sort((a, b) => a.name.localeCompare(b.name));
  return Promise.all(children.map((child) => new Promise((...ends) => child.file(...ends))));
}

function dropZone(label, help, multiple, changed) {
  const input = h("input", { type: "file", class: "unseen", multiple, "aria-label": label });
  const note = h("span", { class: "hint" }, help);
  const zone = h("label", { class: "drop" }, input, h("strong", {}, label), note);
  const state = { element: zone, files: [], take };
  function take(files) {
    state.files = files;
    note.textContent =
      listSome(
        files.map((file) => file.name),
        3,
      ) || help;
    changed();
  }
  input.addEventListener("change", (event) => {
    event.stopPropagation();
    take([...input.files]);
    // So that choosing the same file again, after a new measurement, counts as a change.
    input.value = "";
  });
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (input.matches(":disabled")) return;
    const items = [...event.dataTransfer.items].map((item) => ({
      entry: item.webkitGetAsEntry(),
      file: item.getAsFile(),
    }));
    try {
      const files = (await Promise.all(items.map(filesOf))).flat();
      take(files);
      if (!files.length) note.textContent = "There were no files directly in what you dropped.";
    } catch {
      take([]);
      note.textContent = "That folder could not be read. Choose its files instead.";
    }
  });
  return state;
}

function readingOptions(changed) {
  const controls = {
    id: h("input", { placeholder: "id" }),
    encoding: h("input", { placeholder: "utf-8" }),
    decimal: select([
      ["", "From the file"],
      [".", "Point"],
      [",", "Comma"],
    ]),
    layout: select([
      ["", "From the file"],
      ["rows", "A sample a row"],
      ["columns", "A spectrum a column"],
    ]),
    sheet: h("input", { placeholder: "The first with data" }),
  };
  const labels = {
    id: "Id column",
    encoding: "Encoding",
    decimal: "Decimal mark",
    layout: "Layout",
    sheet: "Sheet",
  };
  const named = Object.entries(controls);
  const element = folded("Reading options", fields(named.map(([n, c]) => field(labels[n], c))));
  element.addEventListener("change", changed);
  const values = () => Object.fromEntries(named.map(([name, { value }]) => [name, value.trim()]));
  return { element, values };
}

/** Calls `changed` with the form fields that describe the files, or null when there are none. */
export function filePicker({ withReferences }, changed) {
  const samples = dropZone(
    "Drop or choose sample files",
    "CSV, Excel, instrument files, a zip or a folder",
    true,
    report,
  );
  const references = dropZone(
    "Drop or choose reference values",
    "Only if the samples lack them: a table with a row for each file name",
    false,
    report,
  );
  const forget = button("Remove reference values", () => references.take([]), {
    class: "plain",
    hidden: true,
  });
  const reading = readingOptions(report);
  function values() {
    // A folder of spectra often holds its table of reference values too.
    const file = samples.files.filter(({ name }) => name !== references.files[0]?.name);
    const form = { file: file.length ? file : samples.files, references: references.files };
    return samples.files.length ? { ...form, ...reading.values() } : null;
  }
  function report() {
    forget.hidden = !references.files.length;
    changed(values());
  }
  const zones = pair(samples.element, withReferences && references.element);
  return { element: stack(zones, forget, reading.element) };
}
