// The parts of a mixture: each one's share of the signal, and its amount.

import { wholeTable } from "../../parts/answers/list.js";
import { distrusted } from "../../parts/answers/values.js";
import { h } from "../../parts/dom.js";
import { given, percent } from "../../parts/format.js";
import { card, hint, withShare } from "../../parts/layout.js";
import { numeric, prose } from "../../parts/table.js";

const MOST_COLUMNS = 8;
const DOUBTS = ["not_additive", "unexplained"];
const DIGITS = new Intl.NumberFormat(navigator.language, {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
  useGrouping: false,
});

/** A part's amount, or else its share. One that may be far off stands in brackets. */
export function partText({ amount, share }, { decision, flags }) {
  const text = amount === null ? percent(share, 0) : DIGITS.format(amount);
  const isLead = decision === "unknown" || decision === "ambiguous";
  const isDoubted = isLead || flags.some(({ code }) => DOUBTS.includes(code));
  return isDoubted ? distrusted(text) : text;
}

/** A library knows its amounts' unit only from their heading, such as “Concentration (g/L)”. */
export const amountUnit = ({ procedure }) => procedure.amount?.match(/[([](.+)[)\]]$/)?.[1];

/** A large figure for each part: its amount where the library knows amounts, or else its share. */
export function partFigures(answer, report) {
  return answer.components.map((part) => {
    const [share, hasAmount] = [percent(part.share, 0), part.amount !== null];
    return {
      label: given(part.name),
      value: partText(part, answer),
      unit: hasAmount && amountUnit(report),
      lines: [hasAmount ? `${share} of signal` : "of the signal"],
      drawing: withShare(h("span", { class: "meter" }), part.share),
    };
  });
}

function meaningOf(report) {
  const { amount } = report.procedure;
  if (!amount) return "Shares are of the explained signal, not of the mass.";
  return `Amounts are in ${amountUnit(report) ?? `the unit of the library's column “${amount}”`}.`;
}

export const partsLine = ({ unexplained }, report) =>
  `${meaningOf(report)} Unexplained signal: ${percent(unexplained)}.`;

/** The same, small, for a sample that was not found to be a mixture. */
export function partsList(answer, report) {
  const heading = answer.decision === "identified" ? "Parts" : "Possible parts, only as leads";
  const items = answer.components.map((part) =>
    h("li", {}, given(part.name), " ", h("strong", {}, partText(part, answer))),
  );
  const list = h("ul", { "aria-label": heading }, items);
  return h("div", { class: "parts" }, h("h3", {}, heading), list, hint(partsLine(answer, report)));
}

/** A whole batch, with a column for each substance, unless there are too many for that. */
export function partsTable(asked) {
  const partsOf = ({ components }) => components ?? [];
  const names = [...new Set(asked.answers.flatMap(partsOf).map(({ name }) => name))];
  function column(name) {
    const partIn = (one) => partsOf(one).find((part) => part.name === name);
    const cell = (one) => (partIn(one) ? partText(partIn(one), one) : given(null));
    return numeric(given(name), cell, (one) => partIn(one)?.amount ?? partIn(one)?.share);
  }
  const listed = (one) =>
    partsOf(one).map((part, place) => [place > 0 && ", ", `${part.name} `, partText(part, one)]);
  const left = (one) => one.unexplained;
  const columns = [
    names.length > MOST_COLUMNS ? prose("Parts", listed) : names.map(column),
    numeric("Unexplained", (one) => percent(left(one)), left),
  ];
  const line = hint(meaningOf(asked.report), " Those in brackets may be far off.");
  return card("Parts", line, wholeTable(asked, "Parts of all samples", columns));
}
