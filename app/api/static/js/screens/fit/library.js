// What a library of substances may be told: its spectra's concentrations, and its background.

import { field, select, suggestingField } from "../../parts/controls.js";
import { isQuantity } from "./targets.js";

const holdsClasses = (choices, target) =>
  target.name ? !isQuantity(choices, target) : !choices.columns.length;

export const isLibrary = (choices) =>
  choices.hasSpectra && choices.targets.some((target) => holdsClasses(choices, target));

function editor(draft) {
  const isTarget = ({ name }) => draft.targets.some((target) => target.name === name);
  const amounts = draft.columns
    .filter(
      (one) => one.name === draft.amount || (one.kindAsRead === "continuous" && !isTarget(one)),
    )
    .map(({ name }) => name);
  const onchange = ({ target }) => (draft.amount = target.value || null);
  const oninput = ({ target }) =>
    (draft.background = target.value
      .trim()
      .split(/\s*;\s*/)
      .filter(Boolean));
  const substances = draft.columns.filter(isTarget).flatMap(({ seen }) => seen);
  return [
    field(
      "Concentration column",
      select([["", "None"], ...amounts], draft.amount, { onchange }),
      "The parts of a mixture then have amounts, in its unit.",
    ),
    suggestingField(
      "Background",
      substances,
      { value: draft.background.join("; "), placeholder: "Such as water; bag", oninput },
      "Substances of the library that may be in any spectrum, and never make a mixture.",
    ).element,
  ];
}

export const librarySetting = {
  title: "Library",
  suits: isLibrary,
  summary: ({ amount, background }) =>
    [
      amount && `Concentrations in ${amount}`,
      background.length && `Background: ${background.join(", ")}`,
    ]
      .filter(Boolean)
      .join(" · ") || "No concentrations or background",
  editor,
};
