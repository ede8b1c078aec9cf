// Following a fit that runs as a job.

import { get, path, remove } from "../api.js";
import { h } from "../dom.js";
import { actions, button } from "../parts.js";

const POLL_MS = 300;
const MOST_MISSES = 20;

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** `finished` gives the report, or null if the job was cancelled. */
export function followJob(id) {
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
