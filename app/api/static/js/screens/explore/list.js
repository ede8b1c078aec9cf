// The list for the laboratory, and the other scans to pick from.

import { button, field, form, numberInput, switchBetween } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { count, whole } from "../../parts/format.js";
import { badge, cardWithTools, hint, spread, stack } from "../../parts/layout.js";
import { failure } from "../../parts/messages.js";
import { saveRowsMenu } from "../../parts/saving.js";
import { named, numeric, pagedTable, plain } from "../../parts/table.js";

const MOST_WANTED = 2000;
const ROWS_A_PAGE = 100;

/** The sheet has an empty column for each of a model's targets. Filled in, it joins by `id`. */
function sheetRows(report, ids) {
  if (!ids.length) throw new Error("No sample is chosen. Say how many, or pick some on the plot.");
  const targets = Object.keys(report?.targets ?? {});
  const rows = ids.map((id, place) => [id, place + 1, ...targets.map(() => null)]);
  return [["id", targets.includes("rank") ? "order" : "rank", ...targets], ...rows];
}

function howMany(picks, choose) {
  const outcome = stack();
  let [typed, waiting] = [picks.wanted, 0];
  const input = numberInput(typed, check, { inputmode: "numeric", required: true });
  function check(value) {
    const isSound = Number.isInteger(value) && value >= 0 && value <= MOST_WANTED;
    input.setCustomValidity(isSound ? "" : `Type a whole number, up to ${whole(MOST_WANTED)}.`);
    typed = value;
  }
  async function submit() {
    picks.wanted = typed;
    waiting++;
    element.setAttribute("aria-busy", "true");
    show(outcome, await choose().catch(failure));
    if (!--waiting) element.removeAttribute("aria-busy");
  }
  const controls = [field("How many", input), h("button", {}, "Choose")];
  const element = form(
    submit,
    h("div", { class: "actions beside screen-only" }, controls),
    outcome,
  );
  return element;
}

function remarkOn({ verdict, isFaulty, same }) {
  if (isFaulty) return badge(verdict === "unusable" ? "Unusable" : "Outlier", "bad");
  return same.length > 0 && badge("Duplicate", "warn");
}

/** `changed()` is called after a tick, `look(scan)` with a name that is pressed. */
export function sampleList(report, scans, picks, { changed, look, choose }) {
  const [rows, total] = [h("div", { class: "rest" }), h("strong", { role: "status" })];
  const undo = button("Undo my picks", undoPicks, { class: "plain" });
  // A replicate that is sound stands for its sample.
  const ordered = scans.toSorted((a, b) => a.isFaulty - b.isFaulty).toReversed();
  const byId = new Map(ordered.map((scan) => [scan.id, scan]));
  const odd = scans.filter(({ isFaulty, same }) => isFaulty || same.length);
  const lists = new Map([
    ["Chosen", () => picks.ids().map((id) => byId.get(id))],
    ...(odd.length ? [[`To check (${whole(odd.length)})`, () => odd]] : []),
    ["All", () => scans],
  ]);
  let shown = "Chosen";

  /** The rows stay in place, so that the keyboard's focus does and a tick can be put back. */
  function refresh() {
    for (const box of rows.querySelectorAll("input")) {
      const rank = picks.rankOf(box.value);
      box.checked = Boolean(rank);
      show(box.closest("tr").querySelector(".numeric"), rank);
    }
    show(total, `${count(picks.ids().length, "sample")} chosen`);
    undo.hidden = !picks.isEdited();
  }
  function tick({ id }) {
    function onchange({ target }) {
      picks.set([id], target.checked);
      refresh();
      changed();
    }
    const checked = Boolean(picks.rankOf(id));
    const box = h("input", {
      type: "checkbox",
      value: id,
      checked,
      "aria-label": `Send ${id}`,
      onchange,
    });
    return h("label", { class: "check" }, box);
  }
  const columns = [
    plain("Send", tick),
    numeric("No.", ({ id }) => picks.rankOf(id)),
    named("Sample", (scan) => button(scan.id, () => look(scan), { class: "plain" })),
    odd.length > 0 && plain("Remark", remarkOn),
  ];
  function update() {
    const some = lists.get(shown)();
    const none = hint("Say how many, or pick samples on the plot.");
    show(rows, some.length ? pagedTable("Samples", columns, some, ROWS_A_PAGE) : none);
    refresh();
  }
  function undoPicks() {
    picks.undo();
    element.querySelector("h2").focus();
    update();
    changed();
  }
  const chooser = switchBetween("Samples to list", [...lists.keys()], shown, (name) => {
    shown = name;
    update();
  });
  const stem = `${report ? `${report.model}-` : ""}for-the-laboratory`;
  const save = saveRowsMenu(stem, () => sheetRows(report, picks.ids()), { text: "Save the list" });
  save.querySelector("button").classList.add("primary");
  const parts = [howMany(picks, choose), chooser, rows, spread(total, undo)];
  const element = cardWithTools("For the laboratory", save, parts);
  element.classList.add("picks");
  return { element, update };
}
