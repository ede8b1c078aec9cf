// The control charts: one in large, and the others in a list beside it, with the alarmed ones marked.

import { chart } from "../../parts/chart.js";
import { button } from "../../parts/controls.js";
import { h, icon, newId, show } from "../../parts/dom.js";
import { keepingFocus } from "../../parts/focus.js";
import { day, number, percent, time, whole, withUnit } from "../../parts/format.js";
import { badge, empty, terms } from "../../parts/layout.js";
import { changeWatcher } from "./redrawing.js";

/** Each kind's short name, its y axis, and the alarms that it raises. */
const KINDS = {
  difference: ["Differences", "Predicted − reference", "bias precision gross_errors"],
  wrong_class_rate: ["Wrong classes", "Wrong (%)", "precision"],
  check_sample: ["Check sample", "Value", "check_sample"],
  drift: ["Drift", "Multiple of the limit", "drift"],
  outlier_rate: ["Outliers", "Outliers (%)", "outlier_rate"],
};
const RULES = {
  action: "Beyond an action limit",
  two_of_three: "Two of three beyond a warning limit",
  nine_in_a_row: "Nine in a row on one side",
};

const keyOf = ({ kind, target, instrument, sample }) =>
  JSON.stringify([kind, target, instrument, sample]);

const raises = (chart, alarm) =>
  KINDS[chart.kind][2].split(" ").includes(alarm.code) &&
  ["target", "instrument", "sample"].every((part) => chart[part] === alarm[part]);

function plotOf({ kind, unit, target, centre, warning, action, points }, report) {
  const isShare = kind.endsWith("_rate");
  const isClass = kind === "check_sample" && report.targets[target]?.classes;
  const height = (value) => (isShare ? 100 * value : value);
  const words = (value) => (isShare ? percent(value) : `${number(value)} ${unit ?? ""}`);
  const dots = points.map(({ id, measured, value, rules }, place) => ({
    x: place,
    y: height(value),
    tone: rules.length ? "bad" : "main",
    title: () => [id, words(value), time(measured), ...rules.map((rule) => RULES[rule])],
  }));
  const lines = (ends, tone) =>
    (ends ?? []).filter((y) => y != null).map((y) => ({ y: height(y), tone }));
  const along = (side) => dots.map((dot) => dot[side]);
  return {
    xTitle: "In the order of measurement",
    yTitle: isClass ? "Another class (1) or its first (0)" : withUnit(KINDS[kind][1], unit),
    wholeX: true,
    xName: (place) => (points[place] ? day(points[place].measured) : ""),
    curves: [{ x: along("x"), y: along("y"), tone: "main", weight: "faint" }],
    dots,
    limits: [...lines([centre], "quiet"), ...lines(warning, "warn"), ...lines(action, "bad")],
    legend: [
      warning && ["Warning limit", "warn", "guide"],
      action && ["Action limit", "bad", "guide"],
      dots.some(({ tone }) => tone === "bad") && ["Breaks a rule", "bad", "dot"],
    ].filter(Boolean),
  };
}

function figuresOf({ statistics }) {
  if (!statistics) return null;
  const { n, bias, bias_limit: biasLimit, sep, sep_limit: sepLimit } = statistics;
  const limit = (value, sign = "") =>
    value != null && h("small", {}, `limit ${sign}${number(value, 2)}`);
  return terms("figures", {
    Checked: whole(n),
    Bias: [number(bias, 2), limit(biasLimit, "±")],
    SEP: [number(sep, 2), limit(sepLimit)],
  });
}

/** `beside` goes under the list of charts. */
export function controlCharts(report, beside) {
  const [heading, figures] = [h("h2", { id: newId() }), h("div")];
  const top = h("div", { class: "actions spread" }, heading, figures);
  const main = h("section", { class: "card", "aria-labelledby": heading.id });
  const list = h("nav", { class: "chart-list screen-only", "aria-label": "Charts" });
  const aside = h("div", { class: "card" }, list, beside);
  const element = h(
    "div",
    { class: "main-and-aside control-charts fills", hidden: true },
    main,
    aside,
  );
  const [isNewChart, isNewList] = [changeWatcher(), changeWatcher()];
  let [latest, chosen, drawn, isTouched] = [null, null, null, false];

  const isAlarmed = (one) => latest.alarms.some((alarm) => raises(one, alarm));
  function drawChart(one) {
    if (!isNewChart([one])) return;
    if (!one?.points.length) {
      drawn = null;
      show(heading, one?.title ?? "Control charts");
      show(figures);
      return show(main, top, empty("chart-line", "No points yet", "Recorded results appear here."));
    }
    show(heading, one.title);
    show(figures, figuresOf(one));
    const plot = plotOf(one, report);
    if (drawn?.key === keyOf(one)) return drawn.figure.update(plot);
    drawn = { key: keyOf(one), figure: chart({ label: one.title, height: 190, ...plot }) };
    show(main, top, drawn.figure);
  }
  function entry(one) {
    const target = Object.keys(report.targets).length > 1 && one.target;
    const [name, ...rest] = [one.sample, target, KINDS[one.kind][0]].filter(Boolean);
    const words = h("span", {}, name, " ", h("small", {}, rest.join(" · ")));
    const mark = isAlarmed(one) && badge([icon("triangle-alert"), "Alarm"], "bad");
    function choose() {
      chosen = keyOf(one);
      draw();
    }
    const isHere = `${keyOf(one) === chosen}`;
    return button([words, mark], choose, { "aria-current": isHere, "data-key": keyOf(one) });
  }
  function drawList({ charts }) {
    if (!isNewList([chosen, charts.map((one) => [keyOf(one), isAlarmed(one)])])) return;
    const alarmedFirst = [...charts.filter(isAlarmed), ...charts];
    const instruments = [...new Set(alarmedFirst.map(({ instrument }) => instrument))];
    const groups = instruments.map((name) => {
      const own = charts.filter(({ instrument }) => instrument === name);
      const title = name ?? (instruments.length > 1 ? "The first instrument" : "Charts");
      return h("div", { role: "group", "aria-label": title }, h("h3", {}, title), own.map(entry));
    });
    keepingFocus(list, () => show(list, groups));
  }
  function draw() {
    drawChart(latest.charts.find((one) => keyOf(one) === chosen));
    drawList(latest);
  }
  /** The chart on screen stays, even when another gains an alarm, once the user has touched it. */
  function update(reply, isNarrowed) {
    const { charts } = (latest = reply);
    element.hidden = !(charts.length || isNarrowed || report.adjustments.length);
    if (!isTouched || !charts.some((one) => keyOf(one) === chosen)) {
      const first = charts.find(isAlarmed) ?? charts.find(({ target }) => target) ?? charts[0];
      chosen = first && keyOf(first);
    }
    draw();
  }
  for (const type of ["pointerdown", "keydown"]) {
    element.addEventListener(type, () => (isTouched = true));
  }
  return { element, update };
}
