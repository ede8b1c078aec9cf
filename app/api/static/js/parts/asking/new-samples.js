// Taking new samples, which are dropped or pasted anywhere on the screen.

import { button, field } from "../controls.js";
import { dialog } from "../dialogs.js";
import { h, icon } from "../dom.js";
import { byName, dropZone } from "../drop.js";
import { listSome } from "../format.js";
import { readNumbers } from "../numbers.js";

const MOST_COPIED_BYTES = 50e6;
const MOST_NAMES = 2;
const PASTED = "pasted.txt";

/** Instruments write each scan over the last, and the page sends it again to explain or record it. */
async function copies(files) {
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_COPIED_BYTES) return files;
  const copy = async (file) =>
    new File([await file.arrayBuffer()], file.name, { lastModified: file.lastModified });
  return Promise.all(files.map(copy)).catch(() => files);
}

/**
 * Samples have a `name`, and either the promise of their `files` or one `sample` as JSON. Their
 * `identity` is the same if they are given again.
 */
function fromFiles(files) {
  const names = files.map(({ name }) => name);
  const identity = JSON.stringify(files.map((one) => [one.name, one.size, one.lastModified]));
  return { name: listSome(names, MOST_NAMES), identity, files: copies(files) };
}

function fromText({ spectrum: hasSpectra }, text) {
  const spectrum = hasSpectra && readNumbers(text);
  const content = spectrum
    ? { sample: { id: "pasted", spectrum } }
    : { files: [new File([text], PASTED)] };
  return { name: "Pasted", identity: text, ...content };
}

export const typedSamples = (sample) => ({
  name: "Typed in",
  identity: JSON.stringify(sample),
  sample,
});

async function askForText({ spectrum }) {
  const text = h("textarea", { rows: 8, required: true, spellcheck: "false", wrap: "off" });
  const help = `Rows from a spreadsheet with their headings${spectrum ? ", or one spectrum" : ""}.`;
  const content = field("Pasted samples", text, help);
  return dialog({
    heading: "Paste samples",
    content,
    action: "Use these",
    submit: () => text.value,
  });
}

/** Gives a drop `zone` and a button to `paste`. Both call `take` with each new set of samples. */
export function newSamples(report, help, take) {
  const zone = dropZone("Drop or choose sample files", help, (files) => take(fromFiles(files)));
  zone.classList.add("takes-all");
  zone.addEventListener("paste", ({ clipboardData: pasted }) => {
    const text = pasted.getData("text/plain");
    // A spreadsheet copies a picture of its cells too, and a file manager the files' names.
    const files = [...pasted.files].filter(({ type }) => !type.startsWith("image/"));
    take(files.length ? fromFiles(byName(files)) : fromText(report, text));
  });
  async function paste() {
    const text = await askForText(report);
    if (text) take(fromText(report, text));
  }
  return { zone, paste: button([icon("clipboard-paste"), "Paste"], paste) };
}

const zoneOnScreen = () =>
  document.querySelector("dialog[open]") ? null : document.querySelector(".takes-all");

addEventListener("dragover", ({ dataTransfer }) =>
  zoneOnScreen()?.classList.toggle("over", dataTransfer.types.includes("Files")),
);
addEventListener("dragleave", () => zoneOnScreen()?.classList.remove("over"));
addEventListener("drop", ({ target, dataTransfer }) => {
  const zone = zoneOnScreen();
  if (!zone || zone.contains(target) || !dataTransfer.types.includes("Files")) return;
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer }));
});

addEventListener("paste", ({ target, clipboardData }) => {
  const zone = zoneOnScreen();
  if (!zone || target.closest?.("textarea, input:not([type=file], [type=checkbox])")) return;
  if (!zone.contains(target))
    zone.dispatchEvent(Object.assign(new Event("paste"), { clipboardData }));
});
