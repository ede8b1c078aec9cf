// Fitting a model again on the samples that it holds, with the settings that it has.

import { form } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count } from "../parts/format.js";
import { actions, card, later, stack } from "../parts/layout.js";
import { fitLink } from "../routes.js";
import { path } from "../service/api.js";
import { makeVersion } from "../service/jobs.js";
import { someSamples } from "../service/samples.js";
import { fitSettings } from "./fit/settings.js";

/** The stored samples, in the shape in which /inspect gives those of a file. */
async function storedReading(report) {
  const { axis, samples } = await someSamples(report);
  const rows = samples.map(({ id, spectrum, columns, targets }) => ({
    ...columns,
    ...targets,
    ...(spectrum && { spectrum }),
    [report.id_column ?? "id"]: id,
  }));
  const names = Object.keys({ ...samples[0].targets, ...samples[0].columns }).filter(
    (name) => name !== report.id_column,
  );
  const kindOf = (name) =>
    rows.some((row) => typeof row[name] === "string") ? "nominal" : "continuous";
  const columns = Object.fromEntries(names.map((name) => [name, { kind: kindOf(name) }]));
  return { ...report.spectrum, axis, columns, samples: rows, id_column: report.id_column };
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

export function refitScreen(report) {
  const { model, n_samples: total } = report;
  const [inputs, outcome] = [h("fieldset"), stack()];
  const settings = fitSettings(report, actions(h("button", { class: "primary" }, "Fit model")));

  async function choices() {
    settings.offer(await storedReading(report));
    const initial = settings.values();
    const request = () => ({
      method: "POST",
      path: path`models/${model}/refit`,
      json: differences(settings.values(), initial),
    });
    const refit = () =>
      makeVersion(request, { model, base: report, inputs, outcome, tab: "report" });
    return form(refit, settings.cards);
  }

  inputs.append(later(choices));
  const purpose = h(
    "p",
    {},
    `The next version is fitted on the ${count(total, "sample")} that the model holds: those added are in, and those retired stay out. `,
    h("a", { href: fitLink(model) }, "Fit it on other files instead."),
  );
  return { content: [card("Fit again", purpose), inputs, outcome] };
}
