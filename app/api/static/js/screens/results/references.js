// Matching the laboratory's sheet of reference values to recorded results.

import { h } from "../../parts/dom.js";
import { dropZone } from "../../parts/drop.js";
import { count, listSome, whole } from "../../parts/format.js";
import { card, screenOnly, slot } from "../../parts/layout.js";
import { notice, notices } from "../../parts/messages.js";
import { readingOptions } from "../../parts/reading.js";
import { linkHere } from "../../routes.js";
import { path } from "../../service/api.js";
import { change } from "../../service/changes.js";
import { readFor, requestFor } from "../../service/source.js";

const MOST_NAMES = 30;

/** Calls `changed` once the record has new values. */
export function referencesCard(report, changed) {
  const outcome = slot();
  const options = readingOptions(() => refused && take(refused));
  /** Files that were not taken, which other reading options may mend. */
  let refused = null;

  async function match(file) {
    refused = file;
    const { source } = await readFor(report, { form: { file, ...options.values() } });
    const { matched, unmatched, warnings, skipped } = await change(
      requestFor(source, path`models/${report.model}/references`),
    );
    if (matched) refused = null;
    changed();
    dispatchEvent(new Event("modelschange"));
    const charts = h("a", { href: linkHere("monitor") }, "See the control charts.");
    return [
      matched > 0 && notice([`${count(matched, "sample")} matched. `, charts], "good"),
      unmatched.length > 0 &&
        notice(
          `No recorded result has the name of ${whole(unmatched.length)}: ${listSome(unmatched, MOST_NAMES)}.`,
        ),
      notices(warnings, skipped),
    ];
  }
  const take = (files) => outcome.load(() => match(files), "Matching…");
  const help = `A column of sample names, and one for ${listSome(Object.keys(report.targets), 4)}`;
  const zone = dropZone("Drop or choose the laboratory's sheet", help, take, { multiple: false });
  return screenOnly(card("Laboratory values", zone, options.element, outcome.element));
}
