// Shows the screen that the address names, and keeps the page in step with the service.

import { button } from "./parts/controls.js";
import { show } from "./parts/dom.js";
import { slot, title } from "./parts/layout.js";
import { failure, notice, tell } from "./parts/messages.js";
import { currentRoute, go, modelLink } from "./routes.js";
import { fitScreen } from "./screens/fit.js";
import { damagedScreen, modelFrame, tabScreen } from "./screens/model.js";
import { listModels, readAlarms } from "./screens/models.js";
import { get, path } from "./service/api.js";
import { findJobs } from "./service/jobs.js";
import { askForKey } from "./service/key.js";
import { currentOf, listing, readListing } from "./service/listing.js";

const LOOK_EVERY_MS = 15_000;

const content = slot();
const staleness = document.getElementById("staleness");
/**
 * Each screen is kept while others are shown, with its files and results, until its model changes.
 * A screen is { content }, and may have `onquery(query)`, `onreturn()` and `isSpent`.
 */
const kept = new Map();
const scrolls = new Map();
/** { place, screen, report }; null while none is shown, or only an error. */
let shown = null;

const placeOf = ({ screen, model, tab, query }) =>
  JSON.stringify([screen, model, tab, query.version]);

function keep(route, report, make) {
  const place = placeOf(route);
  const earlier = kept.get(place);
  if (earlier && !earlier.screen.isSpent && earlier.report?.fingerprint === report?.fingerprint) {
    earlier.screen.onreturn?.();
  } else kept.set(place, { place, report, screen: make(earlier?.screen) });
  return kept.get(place);
}

/** Gives what to show, and the kept screen in it. */
async function compose() {
  await readListing();
  const [first] = listing().models;
  if (!currentRoute().screen && first) history.replaceState(null, "", modelLink(first.model));
  const route = currentRoute();
  const { model, query } = route;
  listModels(model);
  const damage = listing().damaged.find((one) => one.model === model);
  if (damage && route.screen === "models" && !query.version) return [damagedScreen(damage), null];
  const report = model ? await get(path`models/${model}`, { version: query.version }) : null;
  if (route.screen !== "models") {
    const entry = keep(route, report, () => fitScreen(report));
    return [entry.screen.content, entry];
  }
  const entry = keep(route, report, (earlier) => tabScreen(route, report, earlier));
  return [[modelFrame(route, report), entry.screen.content], entry];
}

async function render() {
  shown = null;
  show(staleness);
  await content.load(async (isLatest) => {
    const [nodes, entry] = await compose().catch((error) => [
      [title("This page could not be shown"), failure(error)],
      null,
    ]);
    if (isLatest()) shown = entry;
    return nodes;
  });
  shown?.screen.onquery?.(currentRoute().query);
  document.title = `${content.element.querySelector("h1")?.textContent} · Vicinal`;
}

async function navigate({ oldURL, newURL }) {
  scrolls.set(oldURL, scrollY);
  const route = currentRoute();
  if (newURL && shown?.screen.onquery && shown.place === placeOf(route)) {
    if (!shown.screen.onquery(route.query)) scrollTo(0, scrolls.get(newURL) ?? 0);
    return;
  }
  tell();
  await render();
  content.element.querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, (newURL && shown?.isTouched && scrolls.get(newURL)) || 0);
}

/** A screen that is only looked at follows a change made elsewhere. One in use is left alone. */
function noticeChange() {
  const { report, isTouched } = shown ?? {};
  const isFitting = content.element.querySelector("fieldset:disabled");
  if (!report || isFitting || currentRoute().query.version) return;
  const current = currentOf(report.model);
  if (current?.fingerprint === report.fingerprint) return show(staleness);
  const words = current
    ? `${report.model} was changed elsewhere: version ${current.version} is in use. `
    : `${report.model} was deleted elsewhere. `;
  if (!isTouched && current) return render().then(() => tell(notice(words)));
  if (staleness.textContent.startsWith(words)) return;
  const follow = current && button("Show the current version", () => go(), { class: "plain" });
  show(staleness, notice([words, follow]));
}

async function look() {
  if (document.hidden) return;
  try {
    await readListing({ unattended: true });
    listModels(currentRoute().model);
    noticeChange();
    await findJobs();
    await readAlarms();
    listModels(currentRoute().model);
  } catch {
    // The next look may succeed; what the user asks for meanwhile tells of its own failure.
  }
}

async function keepLooking() {
  await look();
  setTimeout(keepLooking, LOOK_EVERY_MS);
}

document.querySelector("main").append(content.element);
for (const type of ["click", "input", "change", "drop"]) {
  content.element.addEventListener(type, () => shown && (shown.isTouched = true));
}
document.getElementById("change-key").addEventListener("click", async () => {
  const accepted = await askForKey("Enter the key that this service was started with, if any.");
  // A screen that works is left alone, so that a form refused for its key can be sent again.
  if (accepted && !shown) go();
});
document
  .getElementById("skip")
  .addEventListener("click", () => document.querySelector("h1").focus());
// A file that misses a drop zone must not replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(
    type,
    (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
  );
}
for (const type of ["modelschange", "focus", "online", "visibilitychange"])
  addEventListener(type, look);
history.scrollRestoration = "manual";
addEventListener("hashchange", navigate);
render().then(keepLooking);
