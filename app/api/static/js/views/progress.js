// Following a fit that runs as a job.

import { get, path, remove, send } from "../api.js";
import { h, show } from "../dom.js";
import { actions, button, card, failure, hint } from "../parts.js";
import { go, modelLink } from "../routes.js";

const POLL_MS = 300;
const MOST_MISSES = 20;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** `finished` gives the report, or null if the job was cancelled. */
function followJob(id) {
  const route = path`jobs/${id}`;
  const bar = h("progress", { "aria-label": "Progress of the fit" });
  const words = h("span", { class: "hint" }, "Starting…");
  const started = Date.now();
  let cancelling = false;
  const cancel = button("Cancel", () => (cancelling = true));

  async function poll() {
    for (let misses = 0; ; await pause()) {
      let job;
      try {
        if (cancelling) await remove(route);
        cancelling = false;
        job = await get(route);
        misses = 0;
      } catch (error) {
        // The fit goes on through a short break in the network, so the page does too.
        if (error.status || ++misses > MOST_MISSES) throw error;
        continue;
      }
      if (job.state === "failed") throw new Error(job.error.detail);
      if (job.state === "done" && !job.result) throw new Error("The model has been deleted.");
      if (job.state === "done" || job.state === "cancelled") return job.result;
      const seconds = Math.round((Date.now() - started) / 1000);
      const stage =
        job.state === "queued"
          ? "Waiting for other fits"
          : `Fitting, ${Math.floor(100 * job.progress)}%`;
      bar.value = job.progress;
      words.textContent = `${stage} · ${seconds} s`;
    }
  }
  return { element: actions(bar, words, cancel), finished: poll() };
}

/**
 * Sends the request that `build` gives and shows its progress in `outcome`, with `inputs` disabled.
 * Gives the report; or else says why there is none, and gives the focus back to `origin`.
 */
export async function runJob(build, inputs, outcome, origin) {
  let report = null;
  inputs.disabled = true;
  show(outcome, hint("Sending…"));
  try {
    const job = followJob((await send({ ...build(), query: { wait: false } })).job);
    show(outcome, card("Fitting", job.element)).querySelector("button").focus();
    report = await job.finished;
    show(outcome, !report && h("p", { class: "notice", role: "status" }, "The fit was cancelled."));
  } catch (error) {
    show(outcome, failure(error));
  }
  inputs.disabled = false;
  if (!report) {
    origin.focus();
    outcome.scrollIntoView({ block: "nearest" });
  }
  return report;
}

/** Shows a new version. A user who has gone to another view is told of it and left there. */
export function announce({ model, version }, isWatching, tab) {
  if (isWatching) return go(modelLink(model, tab));
  const link = h("a", { href: modelLink(model) }, "See its report.");
  const words = `Version ${version} of ${model} is fitted. `;
  show(document.getElementById("news"), h("p", { class: "notice good" }, words, link));
}
