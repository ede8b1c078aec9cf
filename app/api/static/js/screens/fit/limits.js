// What a quantity's answers are held to: the allowed error, the specification and the bounds.

import { numberField } from "../../parts/controls.js";
import { h } from "../../parts/dom.js";
import { withUnit } from "../../parts/format.js";
import { hint } from "../../parts/layout.js";
import { isQuantity, isSet, LIMITS, namedTargets } from "./targets.js";

const NAMES = {
  allowed_error: "allowed error",
  reference_error: "laboratory's error",
  specification: "specification",
  bounds: "bounds",
};

const quantities = (choices) => namedTargets(choices).filter((one) => isQuantity(choices, one));

function limitFields(target) {
  const attributes = { placeholder: "None" };
  const one = (label, key) =>
    numberField(label, target[key], (typed) => (target[key] = typed), attributes);
  const end = (label, key, side) => {
    const take = (typed) => (target[key] = (target[key] ?? [null, null]).with(side, typed));
    return numberField(label, target[key]?.[side], take, attributes);
  };
  return h(
    "fieldset",
    { class: "limits" },
    h("legend", {}, withUnit(target.name, target.unit)),
    one("Allowed error", "allowed_error"),
    one("Laboratory's error", "reference_error"),
    hint("The widest ± that is of use, and the reference method's standard error."),
    end("Specification from", "specification", 0),
    end("Specification to", "specification", 1),
    hint("Each answer then passes, fails or is undecided. Either end may be left open."),
    end("Lowest", "bounds", 0),
    end("Highest", "bounds", 1),
    hint("What is possible at all, such as 0 to 100%. Answers stay within it."),
  );
}

function check(target) {
  const refuse = (key, fault) => {
    throw new Error(`The ${NAMES[key]} of “${target.name}” ${fault}.`);
  };
  for (const key of ["specification", "bounds"]) {
    const [low, high] = target[key] ?? [];
    if (low != null && high != null && low >= high) refuse(key, "must go from low to high");
  }
  if ((target.allowed_error ?? 1) <= 0) refuse("allowed_error", "must be above 0");
  if (target.reference_error < 0) refuse("reference_error", "cannot be negative");
}

export const limitsSetting = {
  title: "Limits",
  suits: (choices) => quantities(choices).length > 0,
  summary(choices) {
    const set = LIMITS.filter((key) => quantities(choices).some((one) => isSet(one[key])));
    const words = set.map((key) => NAMES[key]).join(", ") || "no allowed error or specification";
    return words[0].toUpperCase() + words.slice(1);
  },
  editor: (draft) => quantities(draft).map(limitFields),
  check: (draft) => quantities(draft).forEach(check),
};
