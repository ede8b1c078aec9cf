// What each column is for in a fit.

import { h, show } from "../dom.js";
import { actions, field, options, select } from "../parts.js";

/** The target, the group and the features, chosen among the columns that were read. */
export function columnRoles() {
  const target = select([], { required: true });
  const group = select([]);
  const task = select([
    ["", "From the values"],
    ["regression", "An amount"],
    ["classification", "A class"],
  ]);
  const features = h("fieldset");
  let boxes = [];
  let hasSpectra = false;

  const isFree = (box) => box.value !== target.value && box.value !== group.value;
  function hideTaken() {
    for (const box of boxes) box.parentElement.hidden = !isFree(box);
    features.hidden = !boxes.some(isFree);
  }
  function offer(names, spectra) {
    // A file that is mended and chosen again keeps the choices made for it.
    const ticked = new Map(hasSpectra === spectra ? boxes.map((b) => [b.value, b.checked]) : []);
    hasSpectra = spectra;
    for (const [menu, empty] of [
      [target, "Choose…"],
      [group, "None"],
    ]) {
      const earlier = menu.value;
      show(menu, options([["", empty], ...names])).value = names.includes(earlier) ? earlier : "";
    }
    if (names.length === 1) target.value = names[0];
    boxes = names.map((value) =>
      h("input", { type: "checkbox", value, checked: ticked.get(value) ?? !spectra }),
    );
    const legend = spectra ? "Columns to use beside the spectrum" : "Columns to use";
    const labels = boxes.map((box) => h("label", { class: "choice" }, box, box.value));
    show(features, h("legend", {}, legend), actions(labels));
    hideTaken();
  }
  function values() {
    // The service uses every column of a table unless told not to, and none beside a spectrum.
    const changed = boxes
      .filter((box) => isFree(box) && box.checked === hasSpectra)
      .map((box) => box.value);
    const exceptions = hasSpectra
      ? { columns: JSON.stringify(Object.fromEntries(changed.map((name) => [name, {}]))) }
      : { ignore: JSON.stringify(changed) };
    return {
      target: target.value,
      task: task.value,
      group: group.value,
      ...(changed.length && exceptions),
    };
  }
  for (const menu of [target, group]) menu.addEventListener("change", hideTaken);
  const menus = [
    field("Target", target, "The column to predict."),
    field("Task", task, "What the target is."),
    field("Group", group, "Marks replicates of one specimen."),
  ];
  return { menus, features, offer, values, onlySpectra: () => hasSpectra && !values().columns };
}
