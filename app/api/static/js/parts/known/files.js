// Choosing samples whose reference values are known: to fit, to add, or as standards.

import { readFor } from "../../service/source.js";
import { button, field, options, select } from "../controls.js";
import { h, icon, show } from "../dom.js";
import { dropZone, fileList, isChosenAgain, withFiles } from "../drop.js";
import { count } from "../format.js";
import { slot } from "../layout.js";
import { failure } from "../messages.js";
import { readingOptions } from "../reading.js";

const TABLE = /\.(csv|tsv|xlsx?)$/i;

/** The one table among several instrument files is their sheet of reference values. */
function sheetAmong(files) {
  const tables = files.filter(({ name }) => TABLE.test(name));
  return tables.length === 1 && files.length > 2 ? tables : [];
}

/** Where two columns name the samples differently, the service names both and asks which. */
function columnsInDoubt({ message }) {
  const names = [...message.matchAll(/(?<!\w)'([^']+)'(?!\w)/g)].map(([, name]) => name);
  return message.includes("`join`") ? [["", "Choose…"], ...new Set(names)] : [];
}

const columnsOf = (join) =>
  Object.entries(join?.matches ?? {}).map(([name, n]) => [name, `${name}: ${count(n, "sample")}`]);

/** The line with the sheet of reference values, which is shown once it is needed or asked for. */
function sheetLine(take, joinOn) {
  const zone = dropZone("Drop or choose reference values", "", take, { multiple: false });
  const name = fileList(zone, take);
  const menu = select([], null, { onchange: () => joinOn(menu.value) });
  const joinField = field("Join on", menu);
  const element = h("div", { class: "chosen beside", hidden: true }, zone, name.element, joinField);
  const opener = button([icon("plus"), "Add a reference sheet"], open, { class: "plain" });
  function reveal() {
    [element.hidden, opener.hidden] = [false, true];
  }
  function open() {
    reveal();
    zone.control.focus();
  }
  function offerJoin(choices, chosen) {
    show(menu, options(choices, chosen));
    joinField.hidden = !choices.length;
    if (choices.length) reveal();
  }
  zone.classList.add("slim");
  offerJoin([]);
  return { element, opener, reveal, offerJoin, name: name.update };
}

/**
 * Files are added and removed one by one. At each change `forget(hasFiles)` is called; then, once
 * they are read, `use({ source, reading }, isLatest)`, whose result is shown. `report` is that of
 * their model, if any. Standards `mayLackValues`, so they are not asked for a sheet. `fold` is
 * set beside the reading options.
 */
export function knownSamples(report, { use, forget, mayLackValues, fold }) {
  const chosen = { files: [], sheet: [], join: "" };
  const outcome = slot();
  const reading = readingOptions(() => update({}));
  const formats = "CSV, Excel, instrument files, a zip or a folder";
  const zone = dropZone("Drop or choose sample files", formats, add);
  const names = fileList(zone, (files) => update({ files }));
  const sheet = sheetLine(takeSheet, (join) => update({ join }));

  async function add(dropped) {
    const samples = [];
    // A folder of spectra often holds its sheet too.
    for (const file of dropped) {
      if (chosen.sheet.length && (await isChosenAgain(file, chosen.sheet[0])))
        chosen.sheet = [file];
      else samples.push(file);
    }
    const files = await withFiles(chosen.files, samples);
    if (!chosen.sheet.length) chosen.sheet = sheetAmong(files);
    update({ files: files.filter((file) => file !== chosen.sheet[0]) });
  }

  /** A sheet that was taken for samples may be chosen again as what it is. */
  async function takeSheet([file]) {
    const isSheet = await Promise.all(chosen.files.map((one) => file && isChosenAgain(file, one)));
    const files = chosen.files.filter((_, place) => !isSheet[place]);
    update({ files, sheet: file ? [file] : [], join: "" });
  }

  async function read(isLatest) {
    const { files: file, sheet: references, join } = chosen;
    const form = { file, references, join, ...reading.values() };
    const found = await readFor(report, { form }).catch((error) => ({ error }));
    if (!isLatest()) return null;
    if (found.error) {
      sheet.offerJoin(columnsInDoubt(found.error), join);
      return failure(found.error);
    }
    const { columns, join: joined } = found.reading;
    sheet.offerJoin(columnsOf(joined), joined?.column);
    if (!mayLackValues && !Object.keys(columns).length) sheet.reveal();
    return use(found, isLatest);
  }

  function update(changes) {
    Object.assign(chosen, changes);
    const hasFiles = chosen.files.length > 0;
    if (!hasFiles) {
      chosen.join = "";
      sheet.offerJoin([]);
    }
    zone.classList.toggle("slim", hasFiles);
    names.update(chosen.files);
    sheet.name(chosen.sheet);
    if (chosen.sheet.length) sheet.reveal();
    forget(hasFiles);
    outcome.load((isLatest) => hasFiles && read(isLatest), hasFiles && "Reading…");
  }

  const element = h(
    "div",
    { class: "stack known" },
    h("div", { class: "chosen" }, zone, names.element),
    sheet.element,
    outcome.element,
    h("div", { class: "folds" }, sheet.opener, reading.element, fold),
  );
  return { element, reread: () => update({}) };
}
