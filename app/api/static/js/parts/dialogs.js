// Questions that must be answered before anything else is done.

import { button, checkbox, field } from "./controls.js";
import { h, newId, show } from "./dom.js";
import { actions, stack } from "./layout.js";
import { failure, notice, tell } from "./messages.js";
import { inScreenWords } from "./words.js";

/**
 * A form in a dialog, whose main button says `action`. It resolves to what `submit` gives, or to
 * null if it is cancelled. If `submit` fails the dialog stays open, and says why.
 */
export function dialog({ heading, content, action, submit = () => true, isDanger, isWide }) {
  const [id, outcome] = [newId(), stack()];
  const main = action && h("button", { class: `primary ${isDanger ? "danger" : ""}` }, action);
  const cancel = button(action ? "Cancel" : "Close", () => element.close());
  let [result, working] = [null, null];

  async function work() {
    show(outcome);
    main.setAttribute("aria-disabled", "true");
    try {
      result = await submit();
      element.close();
    } catch (error) {
      show(outcome, failure(error));
      if (!element.open) tell(failure(error));
    }
    main.removeAttribute("aria-disabled");
  }
  function onsubmit(event) {
    event.preventDefault();
    if (main) working ??= work().finally(() => (working = null));
  }
  const parts = [h("h2", { id }, heading), content, outcome, actions(main, cancel)];
  const attributes = { "aria-labelledby": id, class: isWide && "wide" };
  const element = h("dialog", attributes, h("form", { class: "stack", onsubmit }, parts));
  document.body.append(element);
  element.showModal();
  // What was sent before the dialog closed still takes effect, so the caller must hear of it.
  return new Promise((resolve) =>
    element.addEventListener("close", async () => {
      element.remove();
      await working;
      resolve(result);
    }),
  );
}

/** Why a change is made. `keptIn` says where the service keeps that. */
export function reasonField({ required = false, keptIn = "the history", ...attributes } = {}) {
  const pattern = required && ".*\\S.*";
  const input = h("input", { required, pattern, autocomplete: "off", ...attributes });
  const help = `${required ? "" : "Optional. "}It is kept in ${keptIn}.`;
  return { element: field("Reason", input, help), value: () => input.value.trim() || undefined };
}

/** Asks before a change. It resolves to { reason }, or to null if the user thinks better of it. */
export function confirmChange({ words, needsReason, ...rest }) {
  const reason = reasonField({ required: needsReason });
  const content = [h("p", {}, words), reason.element];
  return dialog({ ...rest, content, submit: () => ({ reason: reason.value() }) });
}

/** Shows why the service refused a change. It resolves to the options that force it, or null. */
export function askToForce({ message }, reasonGiven) {
  const reason = reasonField({ required: true, value: reasonGiven });
  const aware = checkbox("I have read this, and want the change all the same", { required: true });
  return dialog({
    heading: "This change was refused",
    content: [notice(inScreenWords(message), "bad"), reason.element, aware.element],
    action: "Force the change",
    isDanger: true,
    submit: () => ({ force: true, reason: reason.value() }),
  });
}
