// Dates and times as they are typed: in the reader's own zone, whatever the service's.

import { h } from "./dom.js";

const MINUTE_MS = 60_000;

/** The moment at which the clock shows `clock` on the day of a date input; "" if that is empty. */
export const momentOf = ({ value }, clock = "00:00") =>
  value && new Date(`${value}T${clock}`).toJSON();

function asTyped(moment) {
  const date = new Date(moment);
  return new Date(date - MINUTE_MS * date.getTimezoneOffset())
    .toJSON()
    .slice(0, -":00.000Z".length);
}

/** An input for a time, to the minute. `value()` is undefined while it is empty. */
export function timeInput(moment, attributes = {}) {
  const input = h("input", { type: "datetime-local", ...attributes });
  const set = (next) => (input.value = input.defaultValue = next ? asTyped(next) : "");
  set(moment);
  return {
    input,
    set,
    value: () => (input.value ? new Date(input.value).toJSON() : undefined),
    isChanged: () => input.value !== input.defaultValue,
  };
}
