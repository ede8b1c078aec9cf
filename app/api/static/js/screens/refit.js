// Fitting a model again on the samples that it holds, with the settings that it has.

import { linkButton } from "../parts/controls.js";
import { reasonField } from "../parts/dialogs.js";
import { h, icon } from "../parts/dom.js";
import { readingFacts, readingViews } from "../parts/known/preview.js";
import { cardWithTools, hint, later, mainAndAside } from "../parts/layout.js";
import { editedElsewhere } from "../parts/status.js";
import { fitLink } from "../routes.js";
import { path } from "../service/api.js";
import { makeVersion } from "../service/jobs.js";
import { someSamples } from "../service/samples.js";
import { fitSettings } from "./fit/settings.js";

/** The stored samples, in the shape in which /inspect gives those of a file. */
async function storedReading(report) {
  const { id_column: idColumn, n_samples: total } = report;
  const { axis, samples } = await someSamples(report);
  const rows = samples.map(({ id, spectrum, columns, targets }) => ({
    [idColumn ?? "id"]: id,
    ...columns,
    ...targets,
    ...(spectrum && { spectrum }),
  }));
  const names = Object.keys({ ...samples[0].targets, ...samples[0].columns });
  function describe(name) {
    const feature = report.columns.find((one) => one.name === name);
    const values = rows.map((row) => row[name]).filter((one) => one != null);
    const isCategory = feature?.kind === "nominal";
    const known = isCategory ? feature.levels : report.targets[name]?.classes;
    const levels = [...new Set((known ?? values).map(String))];
    const byValues = values.every((one) => typeof one === "number") ? "continuous" : "nominal";
    return [name, { kind: feature?.kind ?? byValues, levels, n_distinct: levels.length }];
  }
  const columns = Object.fromEntries(names.filter((name) => name !== idColumn).map(describe));
  const whole = { n_samples: total, id_column: idColumn, warnings: [], skipped: [] };
  return { ...report.spectrum, ...whole, axis, columns, contents: columns, samples: rows };
}

/** What is left as it was is not sent, so that the service keeps it exactly. */
function differences(values, initial) {
  const differs = (name) => JSON.stringify(values[name]) !== JSON.stringify(initial[name]);
  const roles = { ...values, columns: values.columns ?? {} };
  const together = ["target", "group", "columns", "ignore"];
  const sent = Object.keys(values).filter((name) =>
    together.includes(name) ? together.some(differs) : differs(name),
  );
  return Object.fromEntries(sent.map((name) => [name, roles[name]]));
}

export function refitScreen(report, { editable, pinned }) {
  if (!editable) return { content: editedElsewhere(report) };
  const { model } = report;
  const [inputs, reason] = [h("fieldset", { class: "fitting" }), reasonField()];
  let initial;
  const settings = fitSettings(report, {
    requestFor: (options) => ({
      method: "POST",
      path: path`models/${model}/refit`,
      json: { ...differences(options, initial), reason: reason.value() },
    }),
    fit: (build, outcome) =>
      makeVersion(build, { model, base: report, inputs, outcome, tab: "report" }),
    more: reason.element,
  });

  async function parts() {
    const reading = await storedReading(report);
    settings.offer(reading);
    initial = settings.values();
    const note = hint("With those that were added, and without the retired ones");
    const shown = [readingFacts(reading), readingViews(reading), settings.curl];
    return mainAndAside(cardWithTools("Known samples", note, shown), settings.element);
  }
  inputs.append(later(parts));
  const otherFiles = fitLink(model) + (pinned ? `?version=${pinned}` : "");
  return { content: inputs, tools: linkButton([icon("upload"), "Fit on other files"], otherFiles) };
}
