// Releasing a version: putting it into service, with a record of who did so and why.

import { dialog, reasonField } from "../../parts/dialogs.js";
import { h } from "../../parts/dom.js";
import { path } from "../../service/api.js";
import { change } from "../../service/changes.js";
import { currentOf } from "../../service/listing.js";
import { runningFit } from "./running.js";

function consequence(version, inUse) {
  if (inUse?.released === false) {
    return "This is the model's first release. From then on, a change makes a candidate, which answers no scans until it is released too.";
  }
  if (inUse?.version === version) {
    return "It stays in use. The candidate is set aside, and the next change starts from this version.";
  }
  const replaced = inUse ? `, in place of version ${inUse.version}` : "";
  return `It will answer every scan from now on${replaced}.`;
}

/**
 * Asks for a reason, and releases the version. It resolves to the service's reply, or to null if
 * the user thinks better of it. `inUse` is the version that they saw in use.
 */
export function releaseDialog({ model, version }, inUse = currentOf(model)) {
  const reason = reasonField({ required: true });
  const fit = runningFit(model, { isInTheWay: false });
  async function submit() {
    await fit.settle();
    const json = { version, reason: reason.value() };
    return change({ method: "POST", path: path`models/${model}/releases`, json }, inUse);
  }
  return dialog({
    heading: `Release version ${version} of ${model}`,
    content: [h("p", {}, consequence(version, inUse)), reason.element, fit.element],
    action: "Release",
    submit,
  });
}
