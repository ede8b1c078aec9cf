// Narrowing the record: a search, the usual views, and rarer filters that fold away.

import { button, field, searchField, select, switchBetween } from "../../parts/controls.js";
import { h, icon, newId, show } from "../../parts/dom.js";
import { sentence, whole } from "../../parts/format.js";
import { badge, fields, hint, printOnly, screenOnly, stack } from "../../parts/layout.js";
import { momentOf } from "../../parts/times.js";
import { BLANK } from "../../service/api.js";

/** The address names a view as `show`. */
const VIEWS = {
  all: ["All", {}],
  waiting: ["Waiting", { referenced: false, check: false, void: false }],
  checked: ["Checked", { referenced: true, void: false }],
  checks: ["Check samples", { check: true }],
};
const VERDICTS = [
  ["", "Any"],
  ["ok", "OK"],
  ...["imprecise", "outlier", "unusable"].map((verdict) => [verdict, sentence(verdict)]),
];
const VOID = [
  ["", "Listed too"],
  ["false", "Left out"],
  ["true", "Only these"],
];
/** No instrument can have this name. */
const FIRST = "/";

export function resultFilters({ instruments }, changed) {
  const names = Object.keys(instruments);
  const finder = searchField("Find a sample", narrow);
  const search = finder.querySelector("input");
  const rare = {
    verdict: select(VERDICTS),
    instrument: select([["", "Any"], [FIRST, "The first"], ...names]),
    since: h("input", { type: "date" }),
    until: h("input", { type: "date" }),
    void: select(VOID),
  };
  const clear = button("Clear the filters", () => set({}), { class: "ghost" });
  const panel = h(
    "div",
    { id: newId(), class: "filters", hidden: true, onchange: narrow },
    fields(
      field("Verdict", rare.verdict),
      names.length > 0 && field("Instrument", rare.instrument),
      field("From", rare.since),
      field("To", rare.until),
      field("Void results", rare.void),
    ),
    clear,
  );
  const [inForce, chooser] = [h("span", { class: "in-force" }), h("div")];
  const opener = button([icon("sliders-horizontal"), "Filters", inForce], toggle, {
    class: "ghost",
    "aria-expanded": "false",
    "aria-controls": panel.id,
  });
  const onPaper = hint();
  let [view, isLinked] = [null, false];

  function toggle() {
    panel.hidden = !panel.hidden;
    opener.setAttribute("aria-expanded", !panel.hidden);
  }
  /** Paper shows no controls, and a part of the record must not pass for the whole. */
  function showInForce() {
    const used = Object.values(rare).filter(({ value }) => value);
    const setting = (one) =>
      `${one.previousSibling.textContent}: ${one.selectedOptions?.[0].text ?? one.value}`;
    const words = [
      view !== VIEWS.all && view[0],
      search.value.trim() && `Names with “${search.value.trim()}”`,
      ...used.map(setting),
    ].filter(Boolean);
    show(inForce, used.length > 0 && badge(whole(used.length)));
    show(onPaper, words.length > 0 && `Only some results. ${words.join(". ")}.`);
  }
  function narrow() {
    showInForce();
    changed();
  }
  function choose(text) {
    view = Object.values(VIEWS).find(([own]) => own === text);
    narrow();
  }
  function fill(query) {
    view = Object.hasOwn(VIEWS, query.show) ? VIEWS[query.show] : VIEWS.all;
    const texts = Object.values(VIEWS).map(([text]) => text);
    show(chooser, switchBetween("Show", texts, view[0], choose));
    search.value = query.search ?? "";
    for (const [name, control] of Object.entries(rare)) control.value = query[name] ?? "";
    showInForce();
  }
  function set(query) {
    fill(query);
    changed();
  }
  /** An address that narrows the record replaces what the user has set, and so does leaving it. */
  function follow(query) {
    const wasLinked = isLinked;
    isLinked = Object.keys(query).some((name) => name !== "version");
    if (isLinked || wasLinked) set(query);
  }
  function values() {
    const own = {
      search: search.value.trim(),
      verdict: rare.verdict.value,
      instrument: rare.instrument.value === FIRST ? BLANK : rare.instrument.value,
      since: momentOf(rare.since),
      until: momentOf(rare.until, "23:59:59.999"),
      void: rare.void.value,
    };
    return { ...view[1], ...Object.fromEntries(Object.entries(own).filter(([, one]) => one)) };
  }

  fill({});
  const element = (tally) => [
    screenOnly(
      stack(h("div", { class: "actions toolbar" }, finder, chooser, opener, tally), panel),
    ),
    printOnly(onPaper),
  ];
  return { element, values, follow };
}
