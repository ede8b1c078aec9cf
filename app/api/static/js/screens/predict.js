// Predicting samples: from files, pasted, or typed in.

import { intervalText, needsLook, targetColumns, verdictColumn } from "../parts/answers.js";
import { field, instrumentField, select } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { percent } from "../parts/format.js";
import { card, later, screenOnly, stack } from "../parts/layout.js";
import { answerArea, asking, listAndDetail } from "../parts/lot.js";
import { neighboursCard } from "../parts/neighbours.js";
import { newSamples } from "../parts/unknown.js";
import { sampleAt } from "../service/source.js";
import { answerCard } from "./predict/answer.js";
import { scoreCard } from "./predict/score.js";
import { typedForm } from "./predict/typed.js";

const LEVELS = [0.8, 0.9, 0.95, 0.99].map((level) => [String(level), percent(level)]);

function predictions(area, asked) {
  const { report, reply, options } = asked;
  const answers = reply.predictions;
  function detail(answer, row) {
    const explain = async () =>
      neighboursCard(report, await sampleAt(asked, row, answer.id), options);
    const name = `Sample ${answer.id}`;
    return [
      answerCard(report, name, answer, options.confidence),
      answer.verdict !== "unusable" && later(explain, "Finding its neighbours…"),
    ];
  }
  const values = targetColumns(report, (row, name) => intervalText(row.targets[name]));
  const columns = [verdictColumn, values];
  const list = {
    answers,
    noun: "prediction",
    columns,
    needsLook,
    allWell: "All are ok.",
    detail,
    isWide: values.length > 1,
    note:
      answers.some(({ interval }) => interval) &&
      `Under each value is its ${percent(options.confidence)} interval.`,
  };
  return [listAndDetail(area, asked, list), scoreCard(asked)];
}

export function predictScreen(report, { pinned, earlier }) {
  const area = earlier?.area ?? answerArea();
  const onchange = () => repeat();
  const level = select(LEVELS, "0.95", { onchange });
  const instrument = instrumentField(report, { onchange });
  const options = () => ({ confidence: Number(level.value), instrument: instrument.value() });
  const display = (asked) => predictions(area, asked);
  const { take, repeat, recordBox } = asking(report, {
    route: "predict",
    pinned,
    area,
    options,
    display,
  });

  const hasAmounts = Object.values(report.targets).some(({ classes }) => !classes);
  const aside = stack(
    instrument.element,
    hasAmounts && field("Confidence of the interval", level),
    recordBox,
  );
  const inputs = card(
    "New samples",
    h("div", { class: "main-and-aside" }, stack(newSamples(report, "Predict", take)), aside),
    report.columns.length > 0 &&
      typedForm(report, (sample) => take({ json: { samples: [sample] } })),
  );
  return {
    content: [screenOnly(inputs), area.element],
    area,
    onquery: (query) => area.choose(query),
  };
}
