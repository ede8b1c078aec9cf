// A model's versions: what made each, putting one in use, and deleting one or all.

import { describeChange } from "../parts/change.js";
import { actionButton } from "../parts/controls.js";
import { h } from "../parts/dom.js";
import { count, score, time, whole } from "../parts/format.js";
import { actions, badge, card, screenOnly, slot, unseen } from "../parts/layout.js";
import { notices } from "../parts/messages.js";
import { numeric, pagedTable, plain, prose } from "../parts/table.js";
import { go, modelLink } from "../routes.js";
import { get, path } from "../service/api.js";
import { change } from "../service/changes.js";

const PAGE_ROWS = 15;

export function versionsScreen({ model }) {
  const list = slot();
  /** The version that the list shows in use. A change goes on only if it still is. */
  let inUse;

  async function use(version) {
    await change({ method: "PUT", path: path`models/${model}/current`, json: { version } }, inUse);
    go(modelLink(model, "versions"));
  }

  async function free(version) {
    if (!confirm(`Delete version ${version} of “${model}”? This cannot be undone.`)) return;
    await change({ method: "DELETE", path: path`models/${model}/versions/${version}` }, inUse);
    await list.load(table);
  }

  async function erase() {
    // The model can be deleted even if the database of results is down.
    const { total } = await get(path`models/${model}/results`, { limit: 0 }).catch(() => ({}));
    const kept = total ? ` Its ${count(total, "recorded result")} will be kept.` : "";
    const question = `Delete the model “${model}” with all its versions? This cannot be undone.`;
    if (!confirm(question + kept)) return;
    const query = { force: total !== 0 };
    await change({ method: "DELETE", path: path`models/${model}`, query }, inUse);
    go("#/");
  }

  async function table() {
    const { current, versions, damaged } = await get(path`models/${model}/versions`);
    const sizes = new Map(versions.map((one) => [one.version, one.n_samples]));
    const control = (text, work, label) =>
      screenOnly(actionButton(text, work, { class: "plain", "aria-label": label }));
    const state = ({ version }) =>
      version === current
        ? badge("In use")
        : control(`Roll ${version < current ? "back" : "forward"} to ${version}`, () =>
            use(version),
          );
    const columns = [
      plain("Version", ({ version }) =>
        h("a", { href: modelLink(model, "report", { version }) }, `Version ${version}`),
      ),
      plain("State", state),
      prose("Change", (one) =>
        describeChange(one.change, one.n_samples, sizes.get(one.change?.from)),
      ),
      plain("Validation", (one) => [score(one.validation), h("small", {}, one.target)]),
      numeric("Samples", (one) => whole(one.n_samples)),
      plain("Fitted", (one) => time(one.created)),
      numeric(
        unseen("Actions"),
        ({ version }) =>
          version !== current &&
          control("Delete", () => free(version), `Delete version ${version}`),
      ),
    ];
    inUse = versions.find(({ version }) => version === current);
    return [
      pagedTable("Versions, newest first", columns, versions.toReversed(), PAGE_ROWS),
      notices(damaged.map(({ detail }) => ({ code: "damaged", detail }))),
      screenOnly(actions(actionButton("Delete model", erase, { class: "danger" }))),
    ];
  }

  const onreturn = () => list.load(table, "Loading…");
  onreturn();
  return { content: card("Versions", list.element), onreturn };
}
