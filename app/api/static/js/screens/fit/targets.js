// Choosing what to predict: one column or several, each with its unit and bounds.

import { button, field, numberField, select } from "../../parts/controls.js";
import { h, show } from "../../parts/dom.js";
import { actions, stack } from "../../parts/layout.js";

const blank = () => ({ name: "", unit: null, bounds: null });

/** `earlier` are the targets of a report. `changed` is called when other columns are chosen. */
export function targetPicker(earlier = {}, changed) {
  let targets = Object.entries(earlier).map(([name, { unit, bounds }]) => ({ name, unit, bounds }));
  let columns = {};
  let unnamed = null;
  const list = stack();

  function row(target, place) {
    const nth = (label) => (place ? `${label} ${place + 1}` : label);
    function onchange({ target: menu }) {
      target.name = menu.value;
      changed();
    }
    const choices = [["", unnamed ?? "Choose…"], ...Object.keys(columns)];
    const menu = select(choices, target.name, {
      required: !unnamed || targets.length > 1,
      onchange,
    });
    const oninput = () => (target.unit = unit.value.trim() || null);
    const unit = h("input", {
      value: target.unit,
      maxlength: 40,
      placeholder: "Such as %",
      oninput,
    });
    const bound = (label, side) =>
      numberField(
        nth(label),
        target.bounds?.[side],
        (typed) => (target.bounds = (target.bounds ?? [null, null]).with(side, typed)),
        { placeholder: "No limit" },
      );
    function remove() {
      draw(targets.filter((other) => other !== target));
      add.focus();
    }
    return h(
      "div",
      { class: "fields row" },
      field(nth("Target"), menu),
      field(nth("Unit"), unit),
      bound("Lowest", 0),
      bound("Highest", 1),
      targets.length > 1 && button(nth("Remove target"), remove, { class: "plain" }),
    );
  }
  function draw(kept) {
    targets = kept.length ? kept : [blank()];
    show(list, targets.map(row));
    add.hidden = targets.length >= Object.keys(columns).length;
    changed();
  }
  const add = button("Add another target", () => {
    draw([...targets, blank()]);
    list.lastChild.querySelector("select").focus();
  });

  /** Spectra with no columns are a library, whose files are named by substance. */
  function offer(reading, hasSpectra) {
    columns = reading.columns;
    const names = Object.keys(columns);
    unnamed = hasSpectra && !names.length ? "The files' names" : null;
    const kept = targets.filter(({ name }) => names.includes(name));
    draw(!kept.length && names.length === 1 ? [{ ...blank(), name: names[0] }] : kept);
  }
  const chosen = () => targets.filter(({ name }) => name);
  function settings() {
    const own = ({ unit, bounds }) => ({
      ...(unit && { unit }),
      ...(bounds?.some(Number.isFinite) && { bounds }),
    });
    return chosen()
      .map((one) => [one.name, own(one)])
      .filter(([, set]) => Object.keys(set).length);
  }
  return {
    element: stack(list, actions(add)),
    offer,
    names: () => chosen().map(({ name }) => name),
    settings,
  };
}
