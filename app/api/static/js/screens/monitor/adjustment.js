// Taking a bias off a model's answers, and the adjustments that are in force.

import { actionButton, field, select } from "../../parts/controls.js";
import { confirmChange, dialog, reasonField } from "../../parts/dialogs.js";
import { h } from "../../parts/dom.js";
import { count, day, listSome, number } from "../../parts/format.js";
import { fields, hint, slot, spread, terms } from "../../parts/layout.js";
import { notice, notices } from "../../parts/messages.js";
import { timeInput } from "../../parts/times.js";
import { checkFingerprint, path, send } from "../../service/api.js";
import { makeVersion } from "../../service/jobs.js";
import { currentOf } from "../../service/listing.js";

const MOST_NAMES = 12;
const CANDIDATE =
  "The model is released, so this makes a candidate. Answers change once you release that under Versions.";

export const canBeAdjusted = ({ targets }) => Object.values(targets).some((one) => !one.classes);

const routeOf = ({ model }) => path`models/${model}/adjustment`;
const isReleased = ({ model }) => currentOf(model)?.released;
const amount = ({ bias, target }, { targets }) =>
  `${number(Math.abs(bias), 3)} ${targets[target].unit ?? ""}`.trim();

function makeAdjusted(report, screen, request) {
  const tab = isReleased(report) ? "versions" : "monitor";
  return makeVersion(() => request, { model: report.model, base: report, tab, ...screen });
}

function describe({ adjustments, ids, warnings }, report) {
  const figures = adjustments.map((one) => [
    `${one.target} reads too ${one.bias > 0 ? "high" : "low"} by`,
    [
      amount(one, report),
      h("small", {}, `SEP ${number(one.sep, 2)}, ${count(one.n_samples, "sample")}`),
    ],
  ]);
  const [{ instrument }] = adjustments;
  const isReplacing = report.adjustments.some((one) => one.instrument === instrument);
  const box = [
    terms("figures", Object.fromEntries(figures)),
    hint(`Measured on ${listSome(ids, MOST_NAMES)}.`),
    isReplacing && hint("This is the whole bias. It replaces the adjustment in force."),
  ];
  return [h("div", { class: "stack bias" }, box), notices(warnings)];
}

/**
 * Shows the bias of an `instrument` and offers to take it off. It is measured on the `results` that
 * are named, or else on those from a time, for which `sinceOn(instrument)` gives a first guess.
 * `screen` has the `inputs` and `outcome` of `makeVersion`.
 */
export async function offerAdjustment(report, screen, { instrument, results, sinceOn }) {
  const [preview, reason] = [slot(), reasonField({ placeholder: "Such as: new lamp" })];
  const names = Object.keys(report.instruments);
  const menu = select([["", "The first"], ...names], instrument ?? "", { onchange: turn });
  const since = timeInput(sinceOn?.(instrument), { required: true, onchange: measure });
  const choice = () => ({
    instrument: (results ? instrument : menu.value) || undefined,
    ...(results ? { results } : { since: since.value() }),
  });
  /** The choice whose bias is on screen. */
  let seen = null;

  function turn() {
    since.set(sinceOn(menu.value || null));
    measure();
  }
  function measure() {
    const json = choice();
    seen = null;
    preview.load(async (isLatest) => {
      if (!results && !json.since) return hint("Choose the time at which the bias began.");
      const request = { method: "POST", path: routeOf(report), json: { ...json, dry_run: true } };
      const found = checkFingerprint(report, await send(request));
      if (isLatest()) seen = json;
      return describe(found, report);
    }, "Measuring the bias…");
  }
  function submit() {
    if (!seen) throw new Error("No bias has been measured yet, so there is none to take off.");
    return { ...seen, reason: reason.value() };
  }
  measure();
  const content = [
    !results &&
      h(
        "div",
        { class: "bias-fields" },
        fields(
          field("Checked results from", since.input),
          names.length > 0 && field("Instrument", menu),
        ),
      ),
    preview.element,
    reason.element,
    isReleased(report) && notice(CANDIDATE, "info"),
  ];
  const heading = `Adjust the bias${results && instrument ? ` of ${instrument}` : ""}`;
  const json = await dialog({ heading, content, action: "Take the bias off", submit });
  return json && makeAdjusted(report, screen, { method: "POST", path: routeOf(report), json });
}

async function offerRemoval(report, screen, instrument) {
  const answer = await confirmChange({
    heading: `Remove the adjustment${instrument ? ` of ${instrument}` : ""}`,
    words: isReleased(report) ? CANDIDATE : "The model will answer as it did before.",
    action: "Remove the adjustment",
    isDanger: true,
  });
  const query = { instrument, ...answer };
  return answer && makeAdjusted(report, screen, { method: "DELETE", path: routeOf(report), query });
}

/** Each instrument's adjustment, with a button that removes it if the version is `editable`. */
export function adjustmentsInForce(report, { editable, ...screen }) {
  const line = (one) =>
    h("p", {}, `${one.target} ${one.bias > 0 ? "lowered" : "raised"} by ${amount(one, report)}`);
  const sections = [...new Set(report.adjustments.map((one) => one.instrument))].map((name) => {
    const own = report.adjustments.filter(({ instrument }) => instrument === name);
    const title = name ? `Adjustment of ${name}` : "Bias adjustment";
    const remove = actionButton("Remove", () => offerRemoval(report, screen, name), {
      class: "plain",
    });
    const [{ n_samples: n, since }] = own;
    return h(
      "section",
      { "aria-label": title },
      spread(h("h3", {}, title), editable && remove),
      own.map(line),
      hint(`From ${count(n, "sample")} since ${day(since)}`),
    );
  });
  return sections.length > 0 && h("div", { class: "adjustments" }, sections);
}
