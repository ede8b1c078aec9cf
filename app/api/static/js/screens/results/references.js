// Matching the laboratory's sheet of reference values to recorded results.

import { h } from "../../parts/dom.js";
import { dropZone } from "../../parts/drop.js";
import { count, listSome } from "../../parts/format.js";
import { slot, stack } from "../../parts/layout.js";
import { notice, notices } from "../../parts/messages.js";
import { readingOptions } from "../../parts/reading.js";
import { linkHere } from "../../routes.js";
import { path } from "../../service/api.js";
import { change } from "../../service/changes.js";
import { readFor, requestFor } from "../../service/source.js";

const MOST_NAMES = 30;
const MOST_TARGETS = 4;

function describe({ matched, unmatched, warnings, skipped }) {
  const charts = h("a", { href: linkHere("monitor") }, "See the control charts.");
  const strangers = unmatched.length > 0 && {
    code: "unmatched_references",
    detail: `No recorded result is named ${listSome(unmatched, MOST_NAMES)}.`,
  };
  return [
    matched > 0 && notice([`${count(matched, "sample")} matched. `, charts], "good"),
    notices([strangers, ...warnings].filter(Boolean), skipped),
  ];
}

/** Calls `changed` once the record has new values. */
export function sheetZone(report, changed) {
  const outcome = slot();
  const options = readingOptions(() => refused && take(refused));
  /** A file that was not taken, which other reading options may mend. */
  let refused = null;

  async function match(file) {
    refused = file;
    let isDoubtful = true;
    try {
      const { source } = await readFor(report, { form: { file, ...options.values() } });
      const reply = await change(requestFor(source, path`models/${report.model}/references`));
      if (reply.matched) refused = null;
      isDoubtful = !reply.matched || reply.warnings.length + reply.skipped.length > 0;
      await changed();
      return describe(reply);
    } finally {
      // Once shown they stay in view, as they hold for the next sheet too.
      if (isDoubtful) options.element.hidden = false;
    }
  }
  const take = (files) => outcome.load(() => match(files), "Matching…");
  const targets = listSome(Object.keys(report.targets), MOST_TARGETS);
  const help = `Sample names, with their values of ${targets}`;
  const zone = dropZone("Drop or choose the laboratory's sheet", help, take, { multiple: false });
  zone.classList.add("slim", "sheet");
  options.element.hidden = true;
  outcome.element.classList.add("notices");
  return stack(zone, outcome.element, options.element);
}
