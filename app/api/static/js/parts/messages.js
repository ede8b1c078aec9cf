// Errors, warnings and news.

import { h, icon } from "./dom.js";
import { whole } from "./format.js";
import { headingOf, inScreenWords } from "./words.js";

const MOST_DETAILS = 200;
const ICONS = { good: "circle-check", info: "info", warn: "triangle-alert", bad: "circle-x" };

const box = (tag, kind, role, content) =>
  h(tag, { class: `notice ${kind}`, role }, icon(ICONS[kind]), content);

/** `kind` is "good", "info", "warn" or "bad". */
export const notice = (content, kind = "warn") => box("p", kind, "status", content);

export const failure = (error) => box("p", "bad", "alert", inScreenWords(error.message));

const news = document.getElementById("news");

/** Shows a notice or a failure in a corner, over whatever screen is shown. */
export function tell(message) {
  const item = h("div", {}, message);
  const label = { type: "button", class: "ghost", "aria-label": "Dismiss" };
  item.append(h("button", { ...label, onclick: () => item.remove() }, icon("x")));
  for (const told of [...news.children]) if (told.textContent === item.textContent) told.remove();
  news.append(item);
}

/** A failure stays until it is dismissed, as it may have come while the user looked elsewhere. */
export function clearNews() {
  for (const told of [...news.children]) if (!told.querySelector("[role=alert]")) told.remove();
}

/** One line, which unfolds to all the details. */
function warning(heading, [first, ...rest], kind) {
  const summary = h(
    "summary",
    {},
    h("strong", {}, heading, /\?$/.test(heading) ? " " : ". "),
    inScreenWords(first),
    rest.length > 0 && ` And ${whole(rest.length)} more.`,
  );
  const lines = rest.slice(0, MOST_DETAILS).map((text) => h("p", {}, inScreenWords(text)));
  return box("li", kind, null, h("details", {}, summary, h("div", {}, lines)));
}

/** Most reasons name their file and line already. */
function skippedLine({ source, id, detail }) {
  if (id && id !== source) return detail.includes(`'${id}'`) ? detail : `Sample ${id}: ${detail}`;
  const isNamed = source.split(" of ").every((part) => detail.includes(part));
  return isNamed ? detail : `${source}: ${detail}`;
}

/** A reply's warnings or flags, with those of one code together, after what it `skipped`. */
export function notices(list, skipped = []) {
  const reasons = skipped.map(skippedLine);
  const codes = [...new Set(list.map(({ code }) => code))];
  const details = (code) => list.filter((one) => one.code === code).map((one) => one.detail);
  return h(
    "ul",
    { class: "stack notices" },
    skipped.length > 0 && warning(`Skipped ${whole(skipped.length)}`, reasons, "bad"),
    codes.map((code) => warning(headingOf(code), details(code), "warn")),
  );
}
