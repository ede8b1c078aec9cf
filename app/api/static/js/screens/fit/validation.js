// Choosing how a fit's error is estimated.

import { field, select } from "../../parts/controls.js";
import { h } from "../../parts/dom.js";

const NAMES = { auto: "Automatic", leave_one_out: "Leave one out", none: "None" };

const nameOf = (validation) => NAMES[validation] ?? `${validation} folds`;

function editor(draft) {
  const kinds = new Set(["auto", "leave_one_out", 10, 5, draft.validation, "none"]);
  const menu = select(
    [...kinds].map((kind) => [kind, nameOf(kind)]),
    draft.validation,
    { onchange: () => (draft.validation = Number(menu.value) || menu.value) },
  );
  const digits = { inputmode: "numeric", pattern: "\\d+", required: true };
  const seed = h("input", {
    ...digits,
    value: draft.seed,
    oninput: () => (draft.seed = seed.value),
  });
  return [
    field("Validation", menu, "Samples are held out in turn, to tell the error on new ones."),
    field("Seed", seed, "The same samples, settings and seed give the same model."),
  ];
}

export const validationSetting = {
  title: "Validation",
  summary: ({ validation, seed }) => nameOf(validation) + (Number(seed) ? `, seed ${seed}` : ""),
  editor,
};
