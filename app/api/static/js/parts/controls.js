// Buttons, fields and forms.

import { h, icon, newId, show } from "./dom.js";
import { spread, stack, unseen } from "./layout.js";
import { failure, tell } from "./messages.js";
import { readNumber, writeNumber } from "./numbers.js";

const TYPING_MS = 250;

export function button(text, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, text);
}

export const linkButton = (text, href, kind = "") =>
  h("a", { class: `button ${kind}`, href }, text);

/** A button that shows only a picture. `label` says what it does. */
export function iconButton(picture, label, onclick, attributes = {}) {
  const named = { class: "ghost", "aria-label": label, title: label, ...attributes };
  return button(icon(picture), onclick, named);
}

/** Rare actions, as buttons and links, behind one button. With no `text` it shows three dots. */
export function menu({ label, text }, ...items) {
  const list = h("div", { class: "menu", popover: true, id: newId() }, items);
  function place() {
    const { top, right, bottom } = opener.getBoundingClientRect();
    const { clientWidth: width, clientHeight: height } = document.documentElement;
    const [isLow, isLeft] = [bottom > 0.6 * height, right < width / 2];
    Object.assign(list.style, {
      top: isLow ? "" : `${bottom + 4}px`,
      bottom: isLow ? `${height - top + 4}px` : "",
      left: isLeft ? `${right - opener.offsetWidth}px` : "",
      right: isLeft ? "" : `${width - right}px`,
    });
  }
  const opens = { popovertarget: list.id };
  const opener = text ? button(text, place, opens) : iconButton("ellipsis", label, place, opens);
  function close() {
    list.hidePopover();
    opener.focus();
  }
  // Before the item acts, so that a dialog which it opens gives the focus back to the opener.
  list.addEventListener("click", close, { capture: true });
  return list.children.length > 0 && h("span", { class: "screen-only" }, opener, list);
}

/** A row of buttons of which one is pressed. `choose` is given its text. */
export function switchBetween(label, texts, chosen, choose) {
  function press({ currentTarget: pressed }) {
    for (const one of buttons) one.setAttribute("aria-pressed", one === pressed);
    choose(texts[buttons.indexOf(pressed)]);
  }
  const buttons = texts.map((text) =>
    button(text, press, { "aria-pressed": `${text === chosen}` }),
  );
  return h("div", { class: "switch", role: "group", "aria-label": label }, buttons);
}

/**
 * Shows one of several views at a time, so that none lies below the fold. `makers` has a function
 * for each view's name, which is called when it is first shown; a false one is left out.
 */
export function views(label, makers, beside) {
  const names = Object.keys(makers).filter((name) => makers[name]);
  const [made, content] = [new Map(), stack()];
  function choose(name) {
    if (!made.has(name)) made.set(name, makers[name]());
    show(content, made.get(name));
  }
  choose(names[0]);
  const chooser = names.length > 1 && switchBetween(label, names, names[0], choose);
  return stack((chooser || beside) && spread(chooser, beside), content);
}

/** A button for work that takes a request. It ignores presses meanwhile, and tells of a failure. */
export function actionButton(text, work, attributes = {}) {
  async function onclick({ currentTarget: pressed }) {
    if (pressed.getAttribute("aria-disabled")) return;
    pressed.setAttribute("aria-disabled", "true");
    try {
      await work();
    } catch (error) {
      tell(failure(error));
    }
    pressed.removeAttribute("aria-disabled");
  }
  return button(text, onclick, attributes);
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form", { class: "stack", onsubmit }, children);
}

export function field(label, control, help) {
  control.id = newId();
  const note = help && h("span", { class: "hint", id: newId() }, help);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/** `choices` are [value, text] pairs, or texts that are their own values. */
export function options(choices, chosen) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  return pairs.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
}

export function select(choices, chosen, attributes = {}) {
  return h("select", attributes, options(choices, chosen));
}

export function checkbox(label, attributes = {}) {
  const input = h("input", { type: "checkbox", ...attributes });
  return { input, element: h("label", { class: "check" }, input, label) };
}

/** A text field that offers some values, and takes others too. */
export function suggestingField(label, values, attributes, help) {
  const list = h("datalist", { id: newId() }, options(values));
  const input = h("input", { list: list.id, autocomplete: "off", ...attributes });
  const element = field(label, input, help);
  element.append(list);
  return { input, element };
}

/** Calls `search` with the text, once the typing pauses. */
export function searchField(label, search) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => search(target.value.trim()), TYPING_MS);
  };

  const input = h("input", { type: "search", autocomplete: "off", placeholder: label, oninput });
  const element = field(unseen(label), input);
  element.classList.add("search");
  element.prepend(icon("search"));
  return element;
}

/** An input for a number in the reader's locale. `take` is given each value: null if it is empty. */
export function numberInput(value, take, attributes = {}) {
  const input = h("input", { value: writeNumber(value), autocomplete: "off", ...attributes });
  input.addEventListener("input", () => {
    const typed = input.value.trim() ? readNumber(input.value) : null;
    const advice = `Type a number, such as ${writeNumber(18457.5)}.`;
    input.setCustomValidity(Number.isNaN(typed) ? advice : "");
    take(typed);
  });
  return input;
}

/** The same with a label, and a note of how it is read wherever that could be in doubt. */
export function numberField(label, value, take, attributes) {
  const note = h("span", { role: "status" });
  const input = numberInput(value, echo, attributes);
  function echo(typed) {
    const isPlain =
      typed === null || /^-?\d*$/.test(input.value) || writeNumber(typed) === input.value;
    show(note, input.validationMessage || (!isPlain && `Read as ${writeNumber(typed)}.`));
    take(typed);
  }
  return field(label, input, note);
}

/** A menu of the model's instruments; null if it has only the first. */
export function instrumentField({ instruments }, attributes, first = "The first") {
  const names = Object.keys(instruments);
  const menu = select([["", first], ...names], "", attributes);
  return {
    element: names.length > 0 && field("Instrument", menu),
    value: () => menu.value || undefined,
  };
}
