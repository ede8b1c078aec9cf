// Whether a model is still right: its alarms, and the control charts behind them.

import { chart } from "../parts/chart.js";
import { field, instrumentField } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { day, number, sentence, time, whole, withUnit } from "../parts/format.js";
import { actions, badge, card, fields, hint, screenOnly, slot, terms } from "../parts/layout.js";
import { notices } from "../parts/messages.js";
import { inScreenWords } from "../parts/words.js";
import { get, path } from "../service/api.js";

const STATES = {
  no_data: ["", "Record results, and add the laboratory's values on the Results screen."],
  unchecked: ["", "Nothing has tested the model yet. Add the laboratory's values."],
  in_control: ["good", "There is no alarm."],
  out_of_control: ["bad", "Do not rely on the model's values until this is mended."],
};
const QUANTITIES = {
  difference: "Predicted − reference",
  wrong_class_rate: "Share wrong",
  check_sample: "Value",
  drift: "Drift",
  outlier_rate: "Share of outliers",
};
const RULES = {
  action: "beyond an action limit",
  two_of_three: "two of three beyond a warning limit",
  nine_in_a_row: "nine in a row on one side",
};

function alarmItem({ code, detail, target, instrument, since }) {
  const whose = [
    target && ` in ${target}`,
    instrument && ` on ${instrument}`,
    since && `, since ${time(since)}`,
  ];
  return h(
    "li",
    { class: "notice bad" },
    h("strong", {}, sentence(code), whose, ". "),
    inScreenWords(detail),
  );
}

function controlChart({ kind, title, unit, centre, warning, action, statistics, points }) {
  const dots = points.map(({ id, measured, value, rules }, place) => ({
    x: place,
    y: value,
    tone: rules.length ? "bad" : "main",
    title: () =>
      [
        `${id}, ${time(measured)}: ${number(value, 3)}`,
        ...rules.map((rule) => RULES[rule] ?? rule),
      ].join("; "),
  }));
  const lines = (ends, tone) => (ends ?? []).filter((y) => y != null).map((y) => ({ y, tone }));
  const figure = chart({
    label: title,
    xTitle: "In the order of measurement",
    yTitle: withUnit(QUANTITIES[kind] ?? sentence(kind), unit),
    wholeX: true,
    xName: (place) => (points[place] ? day(points[place].measured) : ""),
    curves: [
      { x: dots.map(({ x }) => x), y: dots.map(({ y }) => y), tone: "main", weight: "faint" },
    ],
    dots,
    limits: [...lines([centre], "quiet"), ...lines(warning, "warn"), ...lines(action, "bad")],
    legend: [
      ...(warning ? [["Warning limit", "warn"]] : []),
      ["Action limit, and points that break a rule", "bad"],
    ],
    height: 240,
  });
  const beside = (value, limit) => [
    number(value, 3),
    limit != null && h("small", {}, `limit ${number(limit, 3)}`),
  ];
  const figures = statistics && {
    "Checked samples": whole(statistics.n),
    Bias: beside(statistics.bias, statistics.bias_limit),
    SEP: beside(statistics.sep, statistics.sep_limit),
  };
  return card(
    title,
    figures && terms("figures", figures),
    points.length ? figure : hint("No points yet."),
  );
}

export function monitorScreen(report, { pinned }) {
  const content = slot();
  const onchange = () => content.load(describe, "Loading…");
  const instrument = instrumentField(report, { onchange }, "Any");
  const since = h("input", { type: "date", onchange });

  async function describe() {
    const query = {
      version: pinned,
      instrument: instrument.value(),
      since: since.value && new Date(`${since.value}T00:00`).toJSON(),
    };
    const { state, version, alarms, warnings, charts } = await get(
      path`models/${report.model}/monitor`,
      query,
    );
    const [tone, words] = STATES[state];
    return [
      card(
        "State",
        actions(badge(sentence(state), tone), words),
        h("ul", { class: "stack notices" }, alarms.map(alarmItem)),
        notices(warnings),
        hint(`Of the results of version ${version}: each version starts its own charts.`),
      ),
      charts.map(controlChart),
    ];
  }
  onchange();
  return {
    content: [screenOnly(fields(instrument.element, field("From", since))), content.element],
    onreturn: onchange,
  };
}
