// A model's versions: viewing one, putting one in use, and deleting them all.

import { get, path, remove, send } from "../api.js";
import { h } from "../dom.js";
import { score, time } from "../format.js";
import { actions, badge, button, card, later, screenOnly, slot } from "../parts.js";
import { go, modelLink } from "../routes.js";
import { controls, numeric, pagedTable, plain } from "../table.js";

export function versionsCard({ model }) {
  const outcome = slot();

  async function use(version) {
    await send({ method: "PUT", path: path`models/${model}/current`, json: { version } });
    go(modelLink(model));
  }

  async function erase() {
    if (!confirm(`Delete the model “${model}” with all its versions? This cannot be undone.`))
      return;
    await remove(path`models/${model}`);
    go("#/");
  }

  async function list() {
    const { current, versions } = await get(path`models/${model}/versions`);
    const control = ({ version }) => {
      if (version === current) return badge("In use");
      const text = `Roll ${version < current ? "back" : "forward"} to ${version}`;
      return screenOnly(button(text, () => outcome.load(() => use(version)), { class: "plain" }));
    };
    const columns = [
      plain("Version", ({ version }) =>
        h("a", { href: modelLink(model, "report", version) }, `Version ${version}`),
      ),
      plain("Fitted", (one) => time(one.created)),
      plain("Target", (one) => one.target),
      numeric("Samples", (one) => one.n_samples),
      numeric("Validation", (one) => score(one.validation)),
      controls(control),
    ];
    return pagedTable("Versions, newest first", columns, versions.toReversed(), 10);
  }

  const deletion = actions(button("Delete model", () => outcome.load(erase), { class: "danger" }));
  return card("Versions", later(list), outcome.element, screenOnly(deletion));
}
