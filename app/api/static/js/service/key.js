// The bearer key, and the dialog that asks for it.

import { button, field } from "../parts/controls.js";
import { dialog } from "../parts/dialogs.js";
import { h } from "../parts/dom.js";
import { actions } from "../parts/layout.js";

const ITEM = "vicinal-key";
let asking = null;

export const storedKey = () => sessionStorage.getItem(ITEM) ?? "";

/** Loading the page afresh leaves nothing that the key gave, on screen or in memory. */
function forget() {
  sessionStorage.clear();
  document.body.replaceChildren();
  location.reload();
}

/** Resolves to null if the user cancels. Requests that are refused together share one dialog. */
export function askForKey(reason) {
  if (asking) return asking;
  const input = h("input", {
    type: "password",
    autocomplete: "off",
    required: true,
    pattern: " *[!-~][ -~]*",
    title: "A key has only unaccented letters, digits and punctuation.",
  });
  function submit() {
    sessionStorage.setItem(ITEM, input.value.trim());
    return true;
  }
  const content = [
    h("p", {}, reason),
    field("Key", input, "It is kept until you close this tab."),
    Boolean(storedKey()) && actions(button("Forget the key", forget, { class: "plain" })),
  ];
  asking = dialog({ heading: "Access key", content, action: "Use this key", submit });
  return asking.finally(() => (asking = null));
}
