// Values as people read them.

import { DECIMAL } from "./numbers.js";

const NOTHING = "–";
const UNITS = {
  nm: "Wavelength (nm)",
  um: "Wavelength (µm)",
  "cm-1": "Wavenumber (cm⁻¹)",
  raman_shift: "Raman shift (cm⁻¹)",
};

const local = (text) => text.replace(/^-/, "−").replace(".", DECIMAL);

/** Four significant digits, but never fewer than the whole part has. */
export function number(value, digits = 4) {
  if (value == null) return NOTHING;
  const size = Math.abs(value);
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  const extreme = size !== 0 && (size < 1e-6 || size >= 1e12);
  const text = extreme ? Number(value.toPrecision(digits)).toExponential() : String(rounded);
  return local(text);
}

/** A value that the user gave, which is shown as it was given. */
export function given(value) {
  if (value == null) return NOTHING;
  return typeof value === "number" ? number(value, 12) : String(value);
}

/** A predicted value, or an end of its interval, to two digits of the interval's half-width. */
export function predicted(value, interval) {
  if (value == null) return NOTHING;
  const width = interval ? interval[1] - interval[0] : 0;
  const decimals = Math.max(0, 1 - Math.floor(Math.log10(width / 2)));
  if (!(width > 0) || Math.abs(value) >= 1e12) return number(value);
  if (decimals > 8) return number(value, 6);
  return local(Number(value.toFixed(decimals)).toFixed(decimals));
}

/** A range of which either end may be null. */
export function limitsText([low, high]) {
  if (low === null) return `at most ${given(high)}`;
  return high === null ? `at least ${given(low)}` : `${given(low)} to ${given(high)}`;
}

export const position = (value) => number(value, 6);
export const span = (ends, joint = " to ") => [...new Set(ends.map(position))].join(joint);
export const featureName = (name) => (typeof name === "number" ? position(name) : name);
export const percent = (share, decimals = 1) =>
  share == null ? NOTHING : `${local(String(+(100 * share).toFixed(decimals)))}%`;
export const whole = (n) => n.toLocaleString(navigator.language);
export const count = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
export const withUnit = (name, unit) => (unit ? `${name} (${unit})` : name);
export const axisTitle = (unit) => UNITS[unit] ?? "Spectral axis";
export const axisUnit = (unit) => UNITS[unit]?.match(/\((.+)\)/)[1];
export const AXIS_UNITS = Object.entries(UNITS);

/** Orders names as people do: s2 before s10. */
export const compareNames = new Intl.Collator(navigator.language, { numeric: true }).compare;

const dates = (style) => {
  const { format } = new Intl.DateTimeFormat(navigator.language, style);
  return (iso) => format(new Date(iso));
};
export const time = dates({ dateStyle: "medium", timeStyle: "short" });
export const day = dates({ month: "short", day: "numeric" });

/** A code such as far_from_training, as words. */
export function sentence(code) {
  const words = code.replaceAll("_", " ").replace(/\b(pls|pds)\b/, (s) => s.toUpperCase());
  return words[0].toUpperCase() + words.slice(1);
}

export function listSome(names, most) {
  const rest = names.length > most ? ` and ${whole(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + rest;
}
