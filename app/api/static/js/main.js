// Shows the screen that the address names, and keeps the page in step with the service.

import { button } from "./parts/controls.js";
import { show } from "./parts/dom.js";
import { head, slot } from "./parts/layout.js";
import { clearNews, failure, notice, tell } from "./parts/messages.js";
import { drawRail, drawUtilities } from "./rail.js";
import { currentRoute, go, modelLink } from "./routes.js";
import { exploreScreen } from "./screens/explore.js";
import { fitScreen } from "./screens/fit.js";
import { damagedScreen, modelHead, modelScreen, tabOf } from "./screens/model.js";
import { modelsScreen } from "./screens/models.js";
import { get, path } from "./service/api.js";
import { findJobs } from "./service/jobs.js";
import { askForKey } from "./service/key.js";
import { currentOf, listing, readListing, readMonitors } from "./service/listing.js";

const LOOK_EVERY_MS = 15_000;
const GENERAL_SCREENS = new Map(Object.entries({ fit: fitScreen, explore: exploreScreen }));

const content = slot();
const staleness = document.getElementById("staleness");
/**
 * Each screen is kept while others are shown, with its files and results, until its model changes.
 * A screen is { content }. It may also have:
 *   tools           buttons for the head that a model's screens share;
 *   isBare          to have the whole window, with no rail and no head;
 *   isSpent         to be made anew at the next visit;
 *   onquery(query)  to follow the rest of the address;
 *   onreturn()      called when it is shown again;
 *   onlook()        called while it is shown, whenever the service was asked for news.
 */
const kept = new Map();
const scrolls = new Map();
/** { place, screen, report }; null while none is shown, or only an error. */
let shown = null;

const placeOf = ({ screen, model, tab, query }) =>
  JSON.stringify([screen, model, tab, query.version]);

/** What a screen was made from. A release or a new candidate changes what it may offer. */
function basisOf(report) {
  const { released, candidate } = currentOf(report?.model) ?? {};
  return JSON.stringify([report?.fingerprint, report?.status, released, candidate]);
}

function keep(route, report, make) {
  const [place, basis] = [placeOf(route), basisOf(report)];
  const earlier = kept.get(place);
  if (earlier?.basis === basis && !earlier.screen.isSpent) earlier.screen.onreturn?.();
  else kept.set(place, { place, basis, report, screen: make(earlier?.screen) });
  return kept.get(place);
}

/** Gives what to show, and the kept screen in it. */
async function compose() {
  const route = currentRoute();
  const { model, query } = route;
  await readListing();
  const damage = listing().damaged.find((one) => one.model === model);
  if (damage && route.screen === "models" && !query.version) return [damagedScreen(damage), null];
  const report = model ? await get(path`models/${model}`, { version: query.version }) : null;
  if (route.screen !== "models" || !report) {
    const make = GENERAL_SCREENS.get(route.screen) ?? modelsScreen;
    const entry = keep(route, report, () => make(report, {}));
    return [entry.screen.content, entry];
  }
  const named = { ...route, tab: tabOf(route, report) };
  const entry = keep(named, report, (earlier) => modelScreen(named, report, earlier));
  const { screen } = entry;
  return [[!screen.isBare && modelHead(named, report, screen), screen.content], entry];
}

async function render() {
  shown = null;
  show(staleness);
  await content.load(async (isLatest) => {
    const [nodes, entry] = await compose().catch((error) => [
      [head("This page could not be shown"), failure(error)],
      null,
    ]);
    if (!isLatest()) return null;
    shown = entry;
    const { screen, model, tab, query } = currentRoute();
    if (entry?.report && screen === "models" && !tab) {
      history.replaceState(null, "", modelLink(model, tabOf({}, entry.report), query));
    }
    document.body.classList.toggle("bare", Boolean(entry?.screen.isBare));
    drawRail(entry?.report);
    return nodes;
  });
  shown?.screen.onquery?.(currentRoute().query);
  const heading = [...(content.element.querySelector("h1")?.childNodes ?? [])];
  document.title = [...heading.map((part) => part.textContent), "Vicinal"].join(" · ");
}

async function navigate({ oldURL, newURL }) {
  scrolls.set(oldURL, scrollY);
  const route = currentRoute();
  if (newURL && shown?.screen.onquery && shown.place === placeOf(route)) {
    if (!shown.screen.onquery(route.query)) scrollTo(0, scrolls.get(newURL) ?? 0);
    return;
  }
  clearNews();
  // A question about one screen must not be answered over another.
  if (newURL) for (const open of document.querySelectorAll("dialog")) open.close();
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
  if (!isTouched && current) return render().then(() => tell(notice(words, "info")));
  if (staleness.textContent.startsWith(words)) return;
  const follow = current && button("Show the current version", () => go(), { class: "plain" });
  show(staleness, notice([words, follow]));
}

async function look() {
  if (document.hidden) return;
  try {
    await readListing({ unattended: true });
    await noticeChange();
    await findJobs();
    await readMonitors();
  } catch {
    // The next look may succeed; what the user asks for meanwhile tells of its own failure.
  }
  if (!shown) return;
  drawRail(shown.report);
  shown.screen.onlook?.();
}

async function keepLooking() {
  await look();
  setTimeout(keepLooking, LOOK_EVERY_MS);
}

document.querySelector("main").append(content.element);
for (const type of ["click", "input", "change", "drop"]) {
  content.element.addEventListener(type, () => shown && (shown.isTouched = true));
}
drawUtilities(async () => {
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
