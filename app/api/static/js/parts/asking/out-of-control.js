// The warning that stands over a model's answers while its monitor has an alarm.

import { modelLink } from "../../routes.js";
import { isOutOfControl, monitorOf } from "../../service/listing.js";
import { h, show } from "../dom.js";
import { stack } from "../layout.js";
import { notice } from "../messages.js";
import { headingOf } from "../words.js";

/** The monitor has the rest, so that this takes one line. */
const MOST_CAUSES = 2;

export function outOfControl(model) {
  const element = stack();
  element.classList.add("out-of-control");
  function update() {
    if (!isOutOfControl(model)) return show(element);
    const causes = new Set(monitorOf(model).alarms.map(({ code }) => `${headingOf(code)}. `));
    const link = h("a", { href: modelLink(model, "monitor") }, "See the monitor");
    const heading = h("strong", {}, "Out of control: its answers may be wrong. ");
    const told = notice([heading, [...causes].slice(0, MOST_CAUSES), link], "bad");
    if (told.textContent !== element.textContent) show(element, told);
  }
  /** Marks what was `asked` for good, if there is an alarm. It says whether the mark is new. */
  function distrust(asked) {
    if (!asked || asked.isOutOfControl || !isOutOfControl(model)) return false;
    asked.isOutOfControl = true;
    return true;
  }
  update();
  return { element, update, distrust };
}
