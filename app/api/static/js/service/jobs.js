// Fits that run as jobs. Each has a progress bar on every screen, also after a reload.

import { button } from "../parts/controls.js";
import { h, show } from "../parts/dom.js";
import { actions } from "../parts/layout.js";
import { failure, notice, tell } from "../parts/messages.js";
import { go, modelLink } from "../routes.js";
import { changedElsewhere, isUnanswered, path, send } from "./api.js";
import { offeringForce, sendOnce } from "./changes.js";

const POLL_MS = 400;
const ITEM = "vicinal-jobs";
/** Each job that this page has followed, with its outcome. */
const followed = new Map();
let starting = 0;

/** The jobs that were running when this tab last saw them, so that no failure goes untold. */
const remembered = () => JSON.parse(sessionStorage.getItem(ITEM) ?? "{}");
const remember = (id, model) =>
  sessionStorage.setItem(ITEM, JSON.stringify({ ...remembered(), [id]: model }));

function progressBar(model, cancel) {
  const bar = h("progress", { "aria-label": `Progress of ${model}` });
  const words = h("span", { class: "hint" }, "Starting…");
  const element = actions(h("strong", {}, model), bar, words, button("Cancel", cancel));
  function update(job) {
    if (!job) return show(words, "No connection. The fit goes on; trying again…");
    bar.value = job.progress;
    const share = Math.floor(100 * job.progress);
    show(words, job.state === "queued" ? "Waiting for other fits" : `Fitting, ${share}%`);
  }
  return { element, update };
}

/** Gives the report, or null if the job was cancelled. */
async function watch(id, model) {
  const route = path`jobs/${id}`;
  const cancel = () => send({ method: "DELETE", path: route }).catch((e) => tell(failure(e)));
  const { element, update } = progressBar(model, cancel);
  document.getElementById("jobs").append(element);
  remember(id, model);
  try {
    for (; ; await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
      const job = await send({ method: "GET", path: route }).catch((error) => {
        if (!isUnanswered(error)) throw error;
      });
      if (job?.error?.status === 412) throw changedElsewhere();
      if (job?.state === "failed") throw new Error(job.error.detail);
      if (job?.state === "done" && !job.result) throw new Error("The model has been deleted.");
      if (job?.state === "done" || job?.state === "cancelled") return job.result;
      update(job);
    }
  } finally {
    element.remove();
    remember(id, undefined);
  }
}

function follow(id, model) {
  if (!followed.has(id)) followed.set(id, watch(id, model));
  return followed.get(id);
}

/** A candidate is shown only if it is asked for by its version. */
const linkTo = ({ model, status, version }, tab, query) =>
  modelLink(model, tab, { ...query, version: status === "candidate" ? version : null });

/** Tells of a job's end on whatever screen is shown. */
function announce(model, report, error) {
  dispatchEvent(new Event("modelschange"));
  if (error) return tell(failure(new Error(`${model} was not fitted. ${error.message}`)));
  if (!report) return tell(notice(`The fit of ${model} was cancelled.`));
  const link = h("a", { href: linkTo(report, "report") }, "See its report.");
  tell(notice([`Version ${report.version} of ${model} is fitted. `, link], "good"));
}

/** Follows the jobs that began before this page was loaded, or elsewhere. */
export async function findJobs() {
  const inState = (state) =>
    send({ method: "GET", path: "jobs", query: { state }, unattended: true });
  const lists = [await inState("queued"), await inState("running")];
  const found = lists.flatMap(({ jobs }) => jobs.map(({ job, model }) => [job, model]));
  for (const [id, model] of [...Object.entries(remembered()), ...found]) {
    if (starting || followed.has(id)) continue;
    follow(id, model).then(
      (report) => announce(model, report),
      // The service forgets a job that it refused, and the oldest ones.
      (error) => error.status !== 404 && announce(model, null, error),
    );
  }
}

async function start(request, base) {
  starting++;
  try {
    return (await sendOnce({ ...request, query: { ...request.query, wait: false } }, base)).job;
  } finally {
    starting--;
  }
}

/**
 * Makes a new version of `model` by the request that `build` gives, from the version `base` if
 * there is one. `inputs` are disabled meanwhile, and `outcome` says why if none is made. Then goes
 * to the model's screen `tab` with `query`, unless the user has gone elsewhere. Gives the report,
 * or null.
 */
export async function makeVersion(build, { model, base, inputs, outcome, tab, query }) {
  const origin = document.activeElement;
  let [report, error] = [null, null];
  inputs.disabled = true;
  show(outcome);
  async function attempt(request) {
    const ended = follow(await start(request, base), model);
    if (inputs.isConnected) document.querySelector("#jobs > :last-child button")?.focus();
    return ended;
  }
  try {
    report = await offeringForce(build(), attempt, () => inputs.isConnected);
  } catch (caught) {
    error = caught;
  }
  inputs.disabled = false;
  if (!report) show(outcome, error ? failure(error) : notice("The fit was cancelled."));
  if (!inputs.isConnected) announce(model, report, error);
  else if (report) go(linkTo(report, tab, query));
  else {
    origin.focus({ preventScroll: true });
    outcome.scrollIntoView({ block: "nearest" });
  }
  return report;
}
