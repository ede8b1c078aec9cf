// A place to drop files or a folder on, or to choose files from a dialog.

import { button } from "./controls.js";
import { h, icon, show } from "./dom.js";
import { compareNames, count } from "./format.js";
import { folded, stack } from "./layout.js";

const MOST_UNFOLDED = 4;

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
  return Promise.all(children.map((child) => new Promise((...ends) => child.file(...ends))));
}

export const byName = (files) => files.toSorted((a, b) => compareNames(a.name, b.name));

/** A browser cannot read a chosen file once it has changed on disk. */
const bytesOf = (file) =>
  file.arrayBuffer().then(
    (buffer) => new Uint8Array(buffer),
    () => null,
  );

const nameOnDisk = (file) => file.nameOnDisk ?? file.name;

/** Whether a file was chosen before as `earlier`: as it is now, or before it was mended. */
export async function isChosenAgain(file, earlier) {
  if (nameOnDisk(file) !== nameOnDisk(earlier)) return false;
  const [before, now] = await Promise.all([earlier, file].map(bytesOf));
  return !before || (before.length === now?.length && before.every((byte, i) => byte === now[i]));
}

/** Adds files to those chosen. Another file of a name that is taken gets a number: scan (2).csv. */
export async function withFiles(chosen, added) {
  const namesakes = Map.groupBy(chosen, nameOnDisk);
  const files = new Map(chosen.map((file) => [file.name, file]));
  for (const file of added) {
    for (const earlier of namesakes.get(file.name) ?? []) {
      if (await isChosenAgain(file, earlier)) files.delete(earlier.name);
    }
    let name = file.name;
    for (let n = 2; files.has(name); n++)
      name = file.name.replace(/(\.\w+(\.gz)?)?$/i, ` (${n})$&`);
    const renamed = () => Object.assign(new File([file], name), { nameOnDisk: file.name });
    files.set(name, name === file.name ? file : renamed());
  }
  return byName([...files.values()]);
}

/** Calls `take` with the files of each drop or choice, in the order of their names. */
export function dropZone(label, help, take, { multiple = true } = {}) {
  const input = h("input", { type: "file", class: "unseen", multiple, "aria-label": label });
  const note = h("span", { class: "hint", role: "status" }, help);
  const zone = h("label", { class: "drop" }, input, icon("upload"), h("strong", {}, label), note);
  function accept(files, otherwise = help) {
    const tooMany = !multiple && files.length > 1;
    show(note, tooMany ? "Drop one file here, not several." : files.length ? help : otherwise);
    if (files.length && !tooMany) take(byName(files));
  }
  input.addEventListener("change", () => {
    accept([...input.files]);
    // So that choosing the same file again, after a new measurement, counts as a change.
    input.value = "";
  });
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", async ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (input.matches(":disabled")) return;
    const items = [...dataTransfer.items].map((item) => ({
      entry: item.webkitGetAsEntry(),
      file: item.getAsFile(),
    }));
    try {
      const files = (await Promise.all(items.map(filesOf))).flat();
      accept(files, "There were no files directly in what you dropped.");
    } catch {
      accept([], "That folder could not be read. Choose its files instead.");
    }
  });
  return zone;
}

/** The chosen files, each with a button that calls `keep` with the others, and focuses `zone`. */
export function fileList(zone, keep) {
  const list = h("ul", { class: "files" });
  function leave(files) {
    keep(files);
    zone.control.focus({ preventScroll: true });
  }
  const fold = folded("", list);
  const clear = button("Remove all", () => leave([]), { class: "plain" });
  const element = stack();
  function item(file, _, files) {
    const remove = () => leave(files.filter((other) => other !== file));
    return h(
      "li",
      {},
      file.name,
      button(icon("x"), remove, { class: "plain", "aria-label": `Remove ${file.name}` }),
    );
  }
  function update(files) {
    show(list, files.map(item), files.length > 1 && h("li", { class: "bare" }, clear));
    show(fold.firstChild, count(files.length, "file"));
    if (files.length > MOST_UNFOLDED) show(fold.lastChild, list);
    show(element, files.length > MOST_UNFOLDED ? fold : files.length > 0 && list);
  }
  return { element, update };
}
