// Predicted values as text. One that is not to be trusted never looks like one that is.

import { h } from "../dom.js";
import { given, predicted } from "../format.js";
import { DECIMAL } from "../numbers.js";
import { isUnidentified } from "./outcomes.js";

/** The brackets show where colour does not. */
export const distrusted = (text) => h("span", { class: "distrusted" }, `(${text})`);

const asTrusted = ({ verdict }, text) =>
  ["imprecise", "outlier"].includes(verdict) ? distrusted(text) : text;

export function valueText(answer) {
  const { value, interval, probabilities } = answer;
  if (isUnidentified(answer)) return "Not identified";
  const isNumeric = typeof value === "number" && !probabilities;
  return asTrusted(answer, isNumeric ? predicted(value, interval) : given(value));
}

export function intervalText(answer) {
  const ends = answer.interval?.map((end) => predicted(end, answer.interval));
  return ends && asTrusted(answer, ends.join(" to "));
}

export const inUnit = (text, unit) => [text, unit && h("span", { class: "unit" }, ` ${unit}`)];

const TAIL = new RegExp(`([${DECIMAL}]\\d+)?\\)?$`);
const wordsOf = (text) => text.textContent ?? text;
const tailOf = (text) => TAIL.exec(wordsOf(text))[0];
/** In digits, beside which a decimal mark or a bracket is about half as wide. */
const widthOf = (tail) => (tail.length + tail.replace(/\D/g, "").length) / 2;

/**
 * Gives a function that draws the number `textOf(row)` so that those of all `rows` line up at the
 * decimal mark, each with its own digits. A row with no number gives nothing.
 */
export function linedUp(rows, textOf) {
  const widest = rows.reduce((most, row) => Math.max(most, widthOf(tailOf(textOf(row) ?? ""))), 0);
  return (row) => {
    const text = textOf(row);
    if (!text) return null;
    const end = tailOf(text);
    const start = wordsOf(text).slice(0, wordsOf(text).length - end.length);
    const tail = h("span", { class: "decimals" }, end);
    tail.style.width = `${widest}ch`;
    return h("span", { class: `lined-up ${text.className ?? ""}` }, start, tail);
  };
}
