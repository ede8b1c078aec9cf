// The checked results that are ticked, on any page of the record, and what they can be used for.

import { actionButton, iconButton } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { count } from "../../parts/format.js";
import { offerAddition } from "../../parts/known/addition.js";
import { offerCorrection } from "../../parts/known/standards.js";
import { actions, screenOnly, unseen } from "../../parts/layout.js";
import { editedElsewhere } from "../../parts/status.js";
import { plain } from "../../parts/table.js";
import { canBeAdjusted, offerAdjustment } from "../monitor/adjustment.js";

const canBeChosen = (result) =>
  Object.keys(result.references).length > 0 && !result.in_training && !result.void;

function uses(report, chosen, { inputs, outcome }) {
  const source = () => ({ json: { results: [...chosen.keys()] } });
  function adjust() {
    const [instrument, ...others] = new Set([...chosen.values()].map((one) => one.instrument));
    if (others.length)
      throw new Error("Each instrument has its own bias. Tick the results of one.");
    return offerAdjustment(report, { inputs, outcome }, { instrument, ...source().json });
  }
  return [
    actionButton("Add to the model…", () => offerAddition(report, inputs, source())),
    canBeAdjusted(report) && actionButton("Adjust the bias…", adjust),
    actionButton("Correct an instrument…", () => offerCorrection(report, inputs, source())),
  ];
}

export function resultSelection(report, { editable, ...screen }) {
  /** The service knows checked results by their names, so all of one name are ticked together. */
  const chosen = new Map();
  const tally = h("strong", { role: "status" });
  let boxes = [];

  function tick(results, isTicked) {
    for (const result of results) chosen[isTicked ? "set" : "delete"](result.id, result);
    for (const [box, own] of boxes) box.checked = own.every(({ id }) => chosen.has(id));
    show(tally, `${count(chosen.size, "sample")} chosen`);
    element.hidden = chosen.size === 0;
  }
  function clear() {
    tick([...chosen.values()], false);
    screen.inputs.querySelector(".record .scroll")?.focus({ preventScroll: true });
  }
  function box(label, key, results) {
    const input = h("input", {
      type: "checkbox",
      "aria-label": label,
      "data-key": key,
      checked: results.every(({ id }) => chosen.has(id)),
      onchange: () => tick(results, input.checked),
    });
    boxes.push([input, results]);
    return screenOnly(h("label", { class: "check" }, input));
  }
  function column(results) {
    boxes = [];
    const open = results.filter(canBeChosen);
    const heading = [unseen("Choose"), open.length > 0 && box("Choose all on this page", "", open)];
    const cell = (one) => canBeChosen(one) && box(`Choose ${one.id}`, `${one.result} tick`, [one]);
    return open.length > 0 && { ...plain(heading, cell), kind: "tick" };
  }
  const element = h(
    "section",
    { class: "ticked", "aria-label": "Chosen samples", hidden: true },
    h("p", {}, tally, h("small", {}, "Each by its latest checked scan")),
    editable ? actions(uses(report, chosen, screen)) : editedElsewhere(report),
    iconButton("x", "Clear the ticks", clear),
  );
  return { element, column, hasAny: () => chosen.size > 0, forget: (one) => tick([one], false) };
}
