// The button that records the answers on the screen, and what came of it.

import { modelLink } from "../../routes.js";
import { listing } from "../../service/listing.js";
import { actionButton, checkbox } from "../controls.js";
import { h, icon, show } from "../dom.js";
import { listSome } from "../format.js";
import { stack } from "../layout.js";
import { failure, notices, tell } from "../messages.js";

const MOST_NAMES = 3;

export const recordBox = () => checkbox("Record the results", { checked: listing().record });

const describe = ({ options, check, source, reply }) =>
  JSON.stringify([options, check, source.form, reply.fingerprint]);

/** The record adds a flag for each known value that it could not read. */
function unreadValues(reply) {
  const flags = (reply.predictions ?? reply.results).flatMap((answer) => answer.flags);
  const unread = flags.filter(({ code }) => code === "unread_reference");
  return unread.length > 0 && notices(unread);
}

/** Gives the `control`, a place for its `remarks`, and `start`, which presses it. */
export function recording(asked, recorder) {
  const [control, remarks] = [h("span", { class: "recording screen-only" }), stack()];
  const label = h("span", {}, "Record these");
  const button = actionButton([icon("clipboard-list"), label], save);

  function showSaved() {
    const saved = recorder.saved();
    const isSame = describe(saved.asked) === describe(asked);
    const what = saved.asked.check ? "Recorded as check samples" : "Recorded";
    const words = isSame ? what : "Recorded as first answered, not as shown";
    const href = modelLink(asked.report.model, "results");
    const hadFocus = control.contains(document.activeElement);
    const attributes = { href, class: `recorded ${isSame ? "good" : "warn"}` };
    show(control, h("a", attributes, icon(isSame ? "check" : "triangle-alert"), words));
    show(remarks, unreadValues(saved.reply));
    if (hadFocus) control.firstChild.focus();
  }
  function showFailure({ message }) {
    const ids = asked.answers.map(({ id }) => id);
    const outcome = recorder.isInDoubt()
      ? `It is not known whether ${listSome(ids, MOST_NAMES)} reached the record. Trying again is safe.`
      : `${listSome(ids, MOST_NAMES)} did not reach the record.`;
    const error = new Error(`${outcome} ${message}`);
    show(label, "Try recording again");
    show(remarks, failure(error));
    if (control.isConnected) return;
    // Other samples, or another screen, have taken its place meanwhile.
    const told = failure(error);
    const again = () => save().then(() => told.parentElement?.remove());
    told.append(" ", actionButton("Try again", again, { class: "plain" }));
    tell(told);
  }
  async function save() {
    show(label, "Recording…");
    show(remarks);
    await recorder.save(asked).then(showSaved, showFailure);
    // The new results may have set off an alarm.
    dispatchEvent(new Event("modelschange"));
  }
  if (recorder.saved()) showSaved();
  else show(control, button);
  return { control, remarks, start: () => button.click() };
}
