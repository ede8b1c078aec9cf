// Dates and times as they are typed: in the reader's own zone, whatever the service's.

import { h } from "./dom.js";

const MINUTE_MS = 60_000;

export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The moment at which the clock shows `clock` on the day of a date input; "" if that is empty. */
export const momentOf = ({ value }, clock = "00:00") =>
  value && new Date(`${value}T${clock}`).toJSON();

function asTyped(moment) {
  const date = new Date(moment);
  return new Date(date - MINUTE_MS * date.getTimezoneOffset())
    .toJSON()
    .slice(0, -":00.000Z".length);
}

/**
 * An input for a time, to the minute. `value()` is undefined while it is empty, and the very moment
 * that was set, with its seconds, until the user changes it.
 */
export function timeInput(moment, attributes = {}) {
  const input = h("input", { type: "datetime-local", ...attributes });
  const isChanged = () => input.value !== input.defaultValue;
  function set(next) {
    moment = next;
    input.value = input.defaultValue = next ? asTyped(next) : "";
  }
  function value() {
    if (!input.value) return undefined;
    return isChanged() ? new Date(input.value).toJSON() : moment;
  }
  set(moment);
  return { input, set, value, isChanged };
}
