// A screen's rare options, in a drawer at the side of the window.

import { button, iconButton } from "./controls.js";
import { h, icon, newId, show } from "./dom.js";
import { whole } from "./format.js";
import { badge, spread } from "./layout.js";

/** The `opener` is its button, with the drawer. `count(n)` shows there how many options are set. */
export function drawer(...children) {
  const close = iconButton("x", "Close the options", () => element.hidePopover());
  const named = { id: newId(), role: "group", "aria-label": "Options" };
  const top = spread(h("h2", {}, "Options"), close);
  const element = h("div", { class: "drawer screen-only", popover: true, ...named }, top, children);
  const inUse = h("span");
  const words = [icon("sliders-horizontal"), "Options", inUse];
  const opener = button(words, null, { class: "opener", popovertarget: element.id });
  const count = (n) => show(inUse, n > 0 && badge(whole(n)));
  return { element, opener: [opener, element], count };
}
