// A request as a curl command for a POSIX shell.

import { address, entries } from "../service/api.js";
import { storedKey } from "../service/key.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { actions, folded, hint, screenOnly, slot, stack } from "./layout.js";

const ORDINARY = /^[\w@%+=:./-]+$/;

const quote = (word) => (ORDINARY.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** After -F, curl itself gives a meaning to commas, semicolons and a leading @ or <. */
function formPart([name, value]) {
  if (!(value instanceof File)) {
    return `${/^[\w.-]+$/.test(value) ? "-F" : "--form-string"} ${quote(`${name}=${value}`)}`;
  }
  const escaped = `"${value.name.replace(/["\\]/g, "\\$&")}"`;
  return `-F ${quote(`${name}=@${ORDINARY.test(value.name) ? value.name : escaped}`)}`;
}

function command(request) {
  const words = ["curl", quote(address(request))];
  if (storedKey()) words.push('-H "Authorization: Bearer $KEY"');
  if (request.json) words.push("-d", quote(JSON.stringify(request.json)));
  return [...words, ...entries(request.form).map(formPart)].join(" ");
}

function commandBox(request) {
  const text = h("pre", {}, command(request));
  const outcome = h("span", { class: "hint", role: "status" });
  function copy() {
    getSelection().selectAllChildren(text);
    // navigator.clipboard is absent over plain HTTP, which is usual on a lab network.
    outcome.textContent = document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy.";
  }
  const advice = [
    request.form?.file && "Run it in the folder that holds the files.",
    storedKey() && "Set KEY to your key first.",
  ];
  const controls = actions(button("Copy", copy), hint(advice.filter(Boolean).join(" ")), outcome);
  return stack(text, controls);
}

/** Folded away, and written when it is opened or `update` is called. `build` gives the request. */
export function curlBox(build, ...more) {
  const content = slot();
  const element = screenOnly(folded("As a curl command", content.element, more));
  const update = () => content.load(() => element.open && commandBox(build()));
  element.addEventListener("toggle", update);
  return { element, update };
}
