// A model's versions: viewing one, putting one in use, and deleting them all.

import { get, path, remove, send } from "../api.js";
import { h } from "../dom.js";
import { score, time } from "../format.js";
import { actions, badge, button, card, later, notices, screenOnly, slot } from "../parts.js";
import { go, modelLink } from "../routes.js";
import { pagedTable, plain } from "../table.js";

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
    const { current, versions, damaged } = await get(path`models/${model}/versions`);
    const control = ({ version }) => {
      if (version === current) return badge("In use");
      const text = `Roll ${version < current ? "back" : "forward"} to ${version}`;
      return screenOnly(button(text, () => outcome.load(() => use(version)), { class: "plain" }));
    };
    const columns = [
      plain("Version", ({ version }) =>
        h("a", { href: modelLink(model, "report", version) }, `Version ${version}`),
      ),
      plain("State", control),
      plain("Validation", (one) => score(one.validation)),
      plain("Target", (one) => one.target),
      plain("Samples", (one) => one.n_samples),
      plain("Fitted", (one) => time(one.created)),
    ];
    return [
      pagedTable("Versions, newest first", columns, versions.toReversed(), 10),
      notices(damaged.map(({ detail }) => ({ code: "damaged", detail }))),
    ];
  }

  const deletion = actions(button("Delete model", () => outcome.load(erase), { class: "danger" }));
  return card("Versions", later(list), outcome.element, screenOnly(deletion));
}
