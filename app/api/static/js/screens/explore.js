// Scans with no reference values: looking at them, and choosing which to send to the laboratory.

import { button } from "../parts/controls.js";
import { curlBox } from "../parts/curl.js";
import { h, icon, show } from "../parts/dom.js";
import { dropZone } from "../parts/drop.js";
import { count, listSome, whole } from "../parts/format.js";
import { head, hint, slot, stack } from "../parts/layout.js";
import { notices } from "../parts/messages.js";
import { send } from "../service/api.js";
import { sampleList } from "./explore/list.js";
import { exploreOptions } from "./explore/options.js";
import { newPicks, scansOf } from "./explore/picks.js";
import { scorePlot } from "./explore/plot.js";
import { scanCard } from "./explore/scan.js";
import { fromFiles, fromResults } from "./explore/sources.js";

const COMPONENTS = 5;
const HELP = "CSV, Excel, instrument files, a zip or a folder. They need no reference values.";
const PURPOSE =
  "Find faulty scans, and choose the samples that are worth sending to the laboratory.";

function describeScans({ samples }) {
  const faulty = samples.filter(({ verdict }) => verdict !== "ok").length;
  return count(samples.length, "scan") + (faulty ? ` (${whole(faulty)} faulty)` : "");
}

/** The plot, the list and the spectrum of one reply. `choose()` asks for another selection. */
function workspace(report, source, reply, picks, choose) {
  const scans = scansOf(reply);
  const remarks = stack();
  const scan = scanCard(source, scans, reply.selected[0]);
  const plot = scorePlot(scans, reply.explained, picks, { changed: redraw, look: scan.show });
  const list = sampleList(report, scans, picks, {
    changed: plot.update,
    look: scan.show,
    choose: async () => take(await choose()),
  });
  function redraw() {
    plot.update();
    list.update();
  }
  function take(latest) {
    if (!latest) return;
    const { selected, warnings, skipped } = latest;
    picks.suggest(selected, scans);
    show(remarks, warnings.length + skipped.length > 0 && notices(warnings, skipped));
    redraw();
  }
  take(reply);
  const panels = [plot.element, list.element, scan.element];
  return [remarks, h("div", { class: "stack workspace fills" }, panels)];
}

/** With a `report`, it chooses what adds most to that model. */
export function exploreScreen(report) {
  const outcome = slot();
  const curl = curlBox(() => request());
  const options = exploreOptions(report, () => picks && explore(), curl.element);
  const zone = dropZone("Drop or choose sample files", HELP, start);
  const named = hint(report && `It chooses the samples that would add most to ${report.model}.`);
  /** With no `files`, the scans are the model's recorded results. */
  let [files, picks, request, latest] = [null, null, null, null];

  function start(dropped) {
    [files, picks] = [dropped, newPicks(picks?.wanted)];
    zone.classList.add("slim");
    element.classList.add("started");
    options.reset(!files);
    explore();
  }
  /** A reply that a later question has overtaken is null. */
  async function ask() {
    const turn = (latest = Symbol());
    curl.update();
    const reply = await send(request());
    return turn === latest ? reply : null;
  }
  function explore() {
    const names = files?.map(({ name }) => name) ?? ["the results with no reference value"];
    curl.element.hidden = true;
    show(named);
    latest = null;
    return outcome.load(async (isLatest) => {
      const source = files ? await fromFiles(report, files, options) : fromResults(report, options);
      if (!isLatest()) return null;
      options.offer(source.reading);
      const asked = () => ({ components: COMPONENTS, select: picks.wanted || undefined });
      request = () => source.request({ ...options.values(), ...asked() });
      curl.element.hidden = false;
      const reply = await ask();
      if (!reply) return null;
      show(named, `${describeScans(reply)} in ${listSome(names, 1)}`);
      return workspace(report, source, reply, picks, ask);
    }, "Comparing the scans…");
  }

  curl.element.hidden = true;
  const inputs = h("div", { class: "scans-in screen-only" }, zone, named);
  const element = h("div", { class: "stack explore" }, inputs, outcome.element);
  if (!report) return { content: [head("Explore scans", PURPOSE, options.opener), element] };
  const recorded = button([icon("clipboard-list"), "Use recorded results"], () => start(null));
  return { content: element, tools: [recorded, options.opener] };
}
