// A fit that is running while the user changes the same model's versions.

import { checkbox } from "../../parts/controls.js";
import { stack } from "../../parts/layout.js";
import { notice } from "../../parts/messages.js";
import { get, path, send } from "../../service/api.js";

async function findFits(model) {
  // In this order, a fit that starts between the two requests is still found.
  const queued = await get("jobs", { model, state: "queued" });
  const running = await get("jobs", { model, state: "running" });
  return [...new Set([...queued.jobs, ...running.jobs].map(({ job }) => job))];
}

/**
 * The part of a dialog that tells of a running fit, and offers to stop it. Call `settle()` before
 * the change. If the service would make that change wait for the fit, `isInTheWay` refuses it.
 */
export function runningFit(model, { isInTheWay }) {
  const stop = checkbox("Stop the fit");
  const outlook = isInTheWay
    ? "This cannot be done until it has ended, or is stopped."
    : "If it started from another version, it may have to be started again.";
  const element = stack(notice(`A fit of this model is running. ${outlook}`), stop.element);
  element.hidden = true;

  async function look() {
    const jobs = await findFits(model);
    element.hidden = jobs.length === 0;
    return jobs;
  }
  async function settle() {
    if (stop.input.checked) {
      for (const job of await look()) await send({ method: "DELETE", path: path`jobs/${job}` });
    } else if (isInTheWay && (await look()).length > 0) {
      stop.input.focus();
      throw new Error("Nothing was changed. Tick “Stop the fit”, or try again when it has ended.");
    }
  }
  // If this fails, so will the change, which then says why.
  look().catch(() => {});
  return { element, settle };
}
