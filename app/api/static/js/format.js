// Values as people read them.

const NOTHING = "–";

/** Four significant digits, but never fewer than the whole part has. */
export function number(value, digits = 4) {
  if (value == null) return NOTHING;
  const size = Math.abs(value);
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  const extreme = size !== 0 && (size < 1e-4 || size >= 1e12);
  const text = extreme ? Number(value.toPrecision(digits)).toExponential() : String(rounded);
  return text.replace(/^-/, "−");
}

/** A value that the user gave, which is shown as it was given. */
export function given(value) {
  if (value == null) return NOTHING;
  return typeof value === "number" ? number(value, 12) : String(value);
}

/** A predicted value, or an end of its interval, to three digits of the interval's width. */
export function predicted(value, interval) {
  const width = interval ? interval[1] - interval[0] : 0;
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(width)));
  if (!(width > 0) || Math.abs(value) >= 1e12) return number(value);
  if (decimals > 8) return number(value, 6);
  return Number(value.toFixed(decimals)).toFixed(decimals).replace("-", "−");
}

export const position = (value) => number(value, 6);
export const span = (ends, joint = " to ") => [...new Set(ends.map(position))].join(joint);
export const featureName = (name) => (typeof name === "number" ? position(name) : name);
export const percent = (share, decimals = 1) =>
  share == null ? NOTHING : `${+(100 * share).toFixed(decimals)}%`;
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function time(iso) {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A code such as far_from_training, as words. */
export function sentence(code) {
  const words = code.replaceAll("_", " ").replace(/\bpls\b/, "PLS");
  return words[0].toUpperCase() + words.slice(1);
}

export function listSome(names, most) {
  const rest = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(", ") + rest;
}

/** The one figure by which models are compared. */
export function score(validation) {
  if (!validation) return "not validated";
  if ("accuracy" in validation) return `${percent(validation.accuracy)} correct`;
  return `RMSE ${number(validation.rmse, 3)}`;
}
