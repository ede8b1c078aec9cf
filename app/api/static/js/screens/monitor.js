// Whether a model is still right: its state, its alarms, and the control charts behind them.

import { actionButton, field } from "../parts/controls.js";
import { h, icon, show } from "../parts/dom.js";
import { stack } from "../parts/layout.js";
import { momentOf } from "../parts/times.js";
import { path, send } from "../service/api.js";
import { adjustmentsInForce, canBeAdjusted, offerAdjustment } from "./monitor/adjustment.js";
import { controlCharts } from "./monitor/charts.js";
import { statePanel } from "./monitor/state.js";

/** A reading that is not renewed within this time, for whatever reason, is no longer fresh. */
const FRESH_MS = 60_000;
const USUAL_SPECIMENS = 10;

const isOfDifferences = ({ kind }) => kind === "difference";

/** Where a bias on an instrument would be measured from: its alarm, or its last few points. */
function likelyStart({ alarms = [], charts = [] } = {}, instrument) {
  const alarm = alarms.find((one) => one.code === "bias" && one.instrument === instrument);
  const chart = charts.find((one) => isOfDifferences(one) && one.instrument === instrument);
  return alarm?.since ?? chart?.points.slice(-USUAL_SPECIMENS)[0].measured;
}

export function monitorScreen(report, { pinned, editable }) {
  const [inputs, outcome] = [h("fieldset", { class: "monitor" }), stack()];
  const since = h("input", { type: "date", onchange: () => read() });
  let [asked, answered, latest, expiry] = [0, 0];

  function adjust(alarm) {
    const sinceOn = (instrument) =>
      alarm?.instrument === instrument ? alarm.since : likelyStart(latest, instrument);
    const instrument = (alarm ?? latest.charts.find(isOfDifferences))?.instrument ?? null;
    return offerAdjustment(report, { inputs, outcome }, { instrument, sinceOn });
  }
  const state = statePanel(report, { adjust: editable && adjust, retry: () => read() });
  const charts = controlCharts(report, [
    adjustmentsInForce(report, { inputs, outcome, editable }),
    h("div", { class: "beside screen-only" }, field("From", since)),
  ]);
  const tools = actionButton([icon("scale"), "Adjust a bias…"], () => adjust(), { hidden: true });

  async function read(unattended) {
    const turn = ++asked;
    const query = { version: pinned, since: momentOf(since) };
    const route = path`models/${report.model}/monitor`;
    if (!unattended) inputs.setAttribute("aria-busy", "true");
    const reply = await send({ method: "GET", path: route, query, unattended }).catch((e) => e);
    // A slow reply must not undo a later one.
    if (turn < answered) return;
    answered = turn;
    if (turn === asked || !unattended) inputs.removeAttribute("aria-busy");
    clearTimeout(expiry);
    if (reply instanceof Error) return state.expire(reply);
    expiry = setTimeout(state.expire, FRESH_MS);
    latest = reply;
    state.update(reply, query.since);
    charts.update(reply, Boolean(query.since));
    tools.hidden = !(editable && canBeAdjusted(report) && reply.charts.some(isOfDifferences));
  }
  show(inputs, outcome, state.element, charts.element);
  read();
  return { content: inputs, tools, onreturn: () => read(), onlook: () => read(true) };
}
