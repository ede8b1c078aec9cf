// Another version beside the one in use: which is better, what differs, and putting it in use.

import { actionButton, iconButton, instrumentField } from "../../parts/controls.js";
import { h, icon, show } from "../../parts/dom.js";
import { dropZone, fileList } from "../../parts/drop.js";
import { actions, screenOnly, slot, stack } from "../../parts/layout.js";
import { failure, notices } from "../../parts/messages.js";
import { readingOptions } from "../../parts/reading.js";
import { checkFingerprint, get, path, send } from "../../service/api.js";
import { release } from "./actions.js";
import { differencesOf } from "./differences.js";
import { dossierButton } from "./files.js";
import { putInUseButton, statement } from "./standing.js";
import { figuresOf, verdictOf } from "./verdict.js";

/** The controls for test samples. `options()` gives what to send, or null while there are none. */
function testSamples([a, b], changed) {
  let files = [];
  const shared = a.instruments.filter((name) => b.instruments.includes(name));
  const instruments = Object.fromEntries(shared.map((name) => [name, {}]));
  const instrument = instrumentField({ instruments }, { onchange: changed });
  const help = "with reference values, to compare on those";
  const zone = dropZone("Drop or choose test samples", help, take);
  zone.classList.add("slim");
  const [list, reading] = [fileList(zone, take), readingOptions(changed)];
  const chosen = h("div", { class: "chosen", hidden: true });
  show(chosen, list.element, instrument.element, reading.element);
  function take(taken) {
    files = taken;
    list.update(files);
    chosen.hidden = !files.length;
    changed();
  }
  const options = () =>
    files.length ? { ...reading.values(), file: files, instrument: instrument.value() } : null;
  return { element: screenOnly(stack(zone, chosen)), options };
}

const readReport = async (brief) =>
  checkFingerprint(brief, await get(path`models/${brief.model}`, { version: brief.version }));

async function compare([a, b], samples) {
  const request = { method: "POST", path: path`models/${a.model}/compare`, form: samples };
  const found = await send({ ...request, query: { a: a.version, b: b.version } });
  checkFingerprint(a, found.a);
  checkFingerprint(b, found.b);
  return found;
}

/** `close` ends the comparison; it is false for the candidate, which is always shown. */
export function comparisonCard(history, other, close) {
  const { inUse, candidate } = history;
  const pair = [inUse, other];
  const heading = h("h2", { tabindex: -1 });
  const [verdict, figures, differences] = [h("div", { role: "status" }), slot(), stack()];
  const samples = testSamples(pair, load);

  function say({ kind = "quiet", picture = "scale", words, line }) {
    const hadFocus = document.activeElement === heading;
    show(verdict, statement(kind, picture, show(heading, words), line));
    if (hadFocus) heading.focus({ preventScroll: true });
  }

  function load() {
    const words = `Version ${other.version} beside version ${inUse.version}`;
    say({ words, line: "Comparing…" });
    figures.load(async (isLatest) => {
      try {
        const asked = [compare(pair, samples.options()), ...pair.map(readReport)];
        const [found, ...reports] = await Promise.all(asked);
        if (!isLatest()) return null;
        say(verdictOf(found));
        show(differences, differencesOf(found, reports));
        return [figuresOf(found), notices(found.warnings, found.skipped)];
      } catch (error) {
        if (isLatest()) say({ words, line: "They could not be compared." });
        return failure(error);
      }
    });
  }

  const keep = () => release(history, inUse.version);
  load();
  return h(
    "section",
    { class: "card comparison", "aria-label": "Comparison" },
    h(
      "div",
      { class: "decision" },
      verdict,
      actions(
        putInUseButton(history, other),
        close && iconButton("x", "Close the comparison", close),
      ),
    ),
    figures.element,
    differences,
    samples.element,
    actions(
      dossierButton(other, { class: "ghost" }),
      other === candidate &&
        actionButton([icon("ban"), `Keep version ${inUse.version}`], keep, { class: "ghost" }),
    ),
  );
}
