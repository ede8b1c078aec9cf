// Where the version in use stands, while there is no other to compare it with.

import { actionButton } from "../../parts/controls.js";
import { h, icon, newId } from "../../parts/dom.js";
import { actions } from "../../parts/layout.js";
import { putInUse, release } from "./actions.js";
import { dossierButton } from "./files.js";
import { byline } from "./history.js";

/** A large statement with a picture before it, and a line under it. `kind` gives its colour. */
export function statement(kind, picture, heading, line) {
  const words = h("div", {}, heading, h("p", {}, line));
  return h("div", { class: `statement ${kind}` }, icon(picture), words);
}

function decisionCard(kind, picture, words, line, ...buttons) {
  const heading = h("h2", { id: newId(), tabindex: -1 }, words);
  const parts = [statement(kind, picture, heading, line), actions(buttons)];
  const attributes = { class: "card", "aria-labelledby": heading.id };
  return h("section", attributes, h("div", { class: "decision" }, parts));
}

export function putInUseButton(history, brief) {
  const { text, picture, work } = putInUse(history, brief);
  return actionButton([icon(picture), text], work, { class: "primary" });
}

/** Offers the last version that was released and can still be read, or else the newest that can. */
function repairCard(history) {
  const { versions, releases } = history;
  const released = releases.map((one) => versions.find(({ version }) => version === one.version));
  const sound = released.findLast(Boolean) ?? versions.at(-1);
  if (!sound) return null;
  const line = `Version ${sound.version} can be read, and can be put in use.`;
  const way = putInUseButton(history, sound);
  return decisionCard("bad", "ban", "The model answers no scans", line, way);
}

export function standingCard(history) {
  const { inUse, releases, fault } = history;
  // Nothing can be released or put in use until the record of releases is restored.
  if (fault) return null;
  if (!inUse) return repairCard(history);
  const [subject, last] = [`Version ${inUse.version}`, releases.at(-1)];
  if (last) {
    const line = `${byline(last.by, last.time)}. No candidate is waiting: the next change makes one.`;
    const dossier = dossierButton(inUse, { class: "primary" });
    return decisionCard("good", "stamp", `${subject} is released`, line, dossier);
  }
  const first = () => release(history, inUse.version);
  return decisionCard(
    "info",
    "stamp",
    `${subject} is in use, but not released`,
    "Once it is released, a change makes a candidate, and no longer answers scans at once.",
    dossierButton(inUse),
    actionButton([icon("stamp"), "Release"], first, { class: "primary" }),
  );
}
