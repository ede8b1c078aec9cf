// The one way to save a sheet. The service writes it, with the reader's decimal mark.

import { download } from "../service/api.js";
import { actionButton, menu } from "./controls.js";
import { icon } from "./dom.js";
import { DECIMAL } from "./numbers.js";

const FORMATS = { xlsx: "Excel", csv: "CSV" };

/**
 * A button for each kind of file, for a menu. `build(sheet)` gives the request, with the options
 * in `sheet`. The file is saved as `stem`.xlsx or `stem`.csv.
 */
export function saveItems(stem, build, words = (kind) => kind) {
  return Object.entries(FORMATS).map(([format, kind]) => {
    // Where the decimal mark is a comma, spreadsheets expect semicolons between cells.
    const sheet = { format, semicolons: format === "csv" && DECIMAL === ",", readable: true };
    return actionButton(words(kind), async () => download(await build(sheet), `${stem}.${format}`));
  });
}

/** The “Save” menu. `more` holds further items, such as other `saveItems`. */
export function saveMenu(stem, build, { text = "Save", more } = {}) {
  return menu({ text: [icon("download"), text] }, saveItems(stem, build), more);
}

/** The same for rows that the page holds. `rows()` gives the headings, and then each row. */
export function saveRowsMenu(stem, rows, looks) {
  const build = (sheet) => ({ method: "POST", path: "sheet", json: { rows: rows(), ...sheet } });
  return saveMenu(stem, build, looks);
}
