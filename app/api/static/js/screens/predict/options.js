// The options that only a prediction has: confidence, replicates and the specification.

import { USUAL_CONFIDENCE } from "../../parts/answers/figures.js";
import { optionGroup } from "../../parts/asking/options.js";
import { replicateOptions } from "../../parts/asking/replicates.js";
import { field, numberField, select } from "../../parts/controls.js";
import { percent, withUnit } from "../../parts/format.js";
import { fields, hint } from "../../parts/layout.js";
import { writeNumber } from "../../parts/numbers.js";

const LEVELS = [0.8, 0.9, 0.95, 0.99].map((level) => [String(level), percent(level)]);

/** A limit that is left empty stays the model's own, which its field shows faintly. */
function specificationOptions(amounts) {
  const typed = new Map(amounts.map(([name]) => [name, [null, null]]));
  const rows = amounts.map(([name, { unit, specification }]) =>
    fields(
      ["Lowest", "Highest"].map((word, end) => {
        const placeholder = writeNumber(specification?.[end]) || "No limit";
        const take = (value) => (typed.get(name)[end] = value);
        return numberField(`${word} ${withUnit(name, unit)}`, null, take, { placeholder });
      }),
    ),
  );
  function values() {
    const own = amounts
      .filter(([name]) => typed.get(name).some((limit) => limit !== null))
      .map(([name, { specification }]) => [
        name,
        typed.get(name).map((limit, end) => limit ?? specification?.[end] ?? null),
      ]);
    return { specification: own.length ? Object.fromEntries(own) : undefined };
  }
  const hasOwn = amounts.some(([, { specification }]) => specification);
  const help = hasOwn && hint("An empty field keeps the model's own limit.");
  return { content: optionGroup("Specification", rows, help), values };
}

export function predictOptions({ targets }) {
  const amounts = Object.entries(targets).filter(([, { classes }]) => !classes);
  const level = select(LEVELS, String(USUAL_CONFIDENCE));
  const [replicates, limits] = [replicateOptions(), specificationOptions(amounts)];
  return {
    options: [
      replicates.content,
      amounts.length > 0 && [field("Confidence", level), limits.content],
    ],
    values: () => ({ confidence: Number(level.value), ...replicates.values(), ...limits.values() }),
  };
}
