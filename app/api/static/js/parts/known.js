// Choosing samples whose reference values are known: to fit, to add, or as standards.

import { readFor } from "../service/source.js";
import { field, select } from "./controls.js";
import { byName, dropZone, fileList } from "./drop.js";
import { count, listSome, whole } from "./format.js";
import { card, fields, hint, pair, slot, stack, terms } from "./layout.js";
import { failure } from "./messages.js";
import { readingOptions } from "./reading.js";

const MOST_NAMES = 30;
const TABLE = /\.(csv|tsv|xlsx?)$/i;

/** The one table among several instrument files is their sheet of reference values. */
function sheetAmong(files) {
  const tables = files.filter(({ name }) => TABLE.test(name));
  return tables.length === 1 && files.length > 2 ? tables : [];
}

function joinField(choices, chosen, choose) {
  const menu = select(choices, chosen, { onchange: () => choose(menu.value) });
  return fields(field("Join on", menu, "The sheet's column that names the samples."));
}

function joinBox(
  { source, column, matches, unmatched_samples: samples, unmatched_rows: rows },
  choose,
) {
  const choices = Object.entries(matches).map(([name, n]) => [name, `${name} (names ${whole(n)})`]);
  const box = card(
    "Reference values",
    hint(`“${column}” of ${source} names ${count(matches[column], "sample")}.`),
    joinField(choices, column, choose),
    terms("facts", {
      "Samples with no row": listSome(samples, MOST_NAMES) || "None",
      "Rows with no sample": listSome(rows, MOST_NAMES) || "None",
    }),
  );
  box.classList.toggle("doubtful", samples.length + rows.length > 0);
  return box;
}

/** Where two columns name the samples differently, the service names both and asks which. */
function joinChoice({ message }, choose) {
  const names = [...message.matchAll(/(?<!\w)'([^']+)'(?!\w)/g)].map(([, name]) => name);
  return message.includes("`join`") && joinField([["", "Choose…"], ...new Set(names)], "", choose);
}

/**
 * Files are added and removed one by one. At each change `forget` is called; then, once they are
 * read, `use({ source, reading })`, whose result is shown. `report` is that of their model, if any.
 */
export function knownSamples(report, use, forget = () => {}) {
  const chosen = { files: [], sheet: [], join: "" };
  const outcome = slot();
  const options = readingOptions(() => update({}));
  const fileNames = fileList((files) => update({ files }));
  const sheetName = fileList((sheet) => update({ sheet, join: "" }));
  const chooseJoin = (join) => update({ join });

  function add(dropped) {
    const names = new Set(dropped.map(({ name }) => name));
    const files = byName([...chosen.files.filter(({ name }) => !names.has(name)), ...dropped]);
    const mended = dropped.filter(({ name }) => name === chosen.sheet[0]?.name);
    const [sheet = []] = [mended, chosen.sheet, sheetAmong(files)].filter((one) => one.length);
    update({ files, sheet });
  }

  async function read(isLatest) {
    const form = {
      file: chosen.files,
      references: chosen.sheet,
      join: chosen.join,
      ...options.values(),
    };
    try {
      const found = await readFor(report, { form });
      const { join } = found.reading;
      return (
        isLatest() && [
          join && joinBox({ ...join, source: chosen.sheet[0]?.name ?? join.source }, chooseJoin),
          await use(found),
        ]
      );
    } catch (error) {
      return [failure(error), joinChoice(error, chooseJoin)];
    }
  }

  function update(changes) {
    Object.assign(chosen, changes);
    // A folder of spectra often holds its sheet too.
    chosen.files = chosen.files.filter(({ name }) => name !== chosen.sheet[0]?.name);
    if (!chosen.files.length) chosen.join = "";
    fileNames.update(chosen.files);
    sheetName.update(chosen.sheet);
    forget();
    outcome.load((isLatest) => chosen.files.length > 0 && read(isLatest), "Reading…");
  }

  const zones = pair(
    stack(
      dropZone(
        "Drop or choose sample files",
        "CSV, Excel, instrument files, a zip or a folder",
        add,
      ),
      fileNames.element,
    ),
    stack(
      dropZone(
        "Drop or choose reference values",
        "Only if the samples lack them: a sheet with a row for each file",
        (sheet) => update({ sheet, join: "" }),
        { multiple: false },
      ),
      sheetName.element,
    ),
  );
  return { inputs: [zones, options.element], outcome: outcome.element, reread: () => update({}) };
}
