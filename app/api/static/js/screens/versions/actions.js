// Putting a version in use, and deleting one or all. Each goes on only if the version in use is
// still the one that the `history` on screen shows.

import { dialog, reasonField } from "../../parts/dialogs.js";
import { h } from "../../parts/dom.js";
import { notice } from "../../parts/messages.js";
import { go, modelLink } from "../../routes.js";
import { path } from "../../service/api.js";
import { change, withOptions } from "../../service/changes.js";
import { releaseDialog } from "./release.js";
import { runningFit } from "./running.js";

const showOutcome = (model) => go(modelLink(model, "versions"));

/** `fit` is the part that deals with a running fit, for a change that would wait for one. */
function ask({ inUse }, request, { words, warning, fit, ...rest }) {
  const reason = reasonField({ keptIn: "the audit log" });
  async function submit() {
    await fit?.settle();
    await change(withOptions(request, { reason: reason.value() }), inUse);
    return true;
  }
  const content = [h("p", {}, words), warning && notice(warning), reason.element, fit?.element];
  return dialog({ ...rest, content, submit });
}

export async function release({ model, inUse, isReleased }, version) {
  const seen = inUse && { ...inUse, released: isReleased };
  if (await releaseDialog({ model, version }, seen)) showOutcome(model);
}

async function roll(history, version, text) {
  const { model } = history;
  const request = { method: "PUT", path: path`models/${model}/current`, json: { version } };
  const done = await ask(history, request, {
    heading: `${text} of ${model}`,
    words: "It will answer every scan from now on. The other versions are kept.",
    action: `Use version ${version}`,
    fit: runningFit(model, { isInTheWay: true }),
  });
  if (done) showOutcome(model);
}

/** The words and the work of putting a version in use. In a released model, that is a release. */
export function putInUse(history, { version, status }) {
  if (status === "candidate") {
    return { text: "Release", picture: "stamp", work: () => release(history, version) };
  }
  const isLater = version > history.inUse?.version;
  const text = `Go ${isLater ? "forward" : "back"} to version ${version}`;
  const work = () => (history.isReleased ? release : roll)(history, version, text);
  return { text, picture: isLater ? "arrow-right" : "undo-2", work };
}

const AUDIT = "It has been released, and an auditor may ask to see it.";

export async function deleteVersion(history, version) {
  const { model, releases } = history;
  const request = { method: "DELETE", path: path`models/${model}/versions/${version}` };
  const done = await ask(history, request, {
    heading: `Delete version ${version} of ${model}`,
    words: "This cannot be undone. The other versions stay as they are.",
    warning: releases.some((one) => one.version === version) && AUDIT,
    action: "Delete",
    isDanger: true,
    fit: runningFit(model, { isInTheWay: true }),
  });
  if (done) showOutcome(model);
}

export async function deleteModel(history) {
  const { model, isReleased } = history;
  const request = { method: "DELETE", path: path`models/${model}` };
  const done = await ask(history, request, {
    heading: `Delete the model ${model}`,
    words: "All its versions are deleted for good, and its fits stop. Recorded results are kept.",
    warning: isReleased && AUDIT,
    action: "Delete",
    isDanger: true,
  });
  if (done) go("#/");
}
