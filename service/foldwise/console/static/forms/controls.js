// Each control is `{element, read}`. `read` gives undefined for what is left at its default.

import { fill, finder, h, labelled } from "../views/dom.js";
import { count } from "../views/format.js";

const MOST_BOXES = 24;

/** Text as the JSON that it spells, or else as itself. The service judges it. */
export function loosely(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function textControl({ title, help, placeholder, value, required }, parse = loosely) {
  const input = h("input", { placeholder, value, required, autocomplete: "off", spellcheck: "false" });
  const read = () => (input.value === "" ? undefined : parse(input.value));
  return { element: labelled(title, input, help), read };
}

/** Options are `[value, text]`. An empty one comes first, unless one is required and chosen. */
export function choiceControl({ title, help, placeholder, value, required }, options) {
  const isChosen = options.some(([option]) => option === value);
  const isDefault = options.some(([, text]) => text === placeholder);
  const unset = isDefault ? `${placeholder} (default)` : placeholder;
  const blank = [undefined, unset ?? (required ? "Choose…" : "Default")];
  const all = required && isChosen ? options : [blank, ...options];
  const option = ([one, text], place) =>
    h("option", { value: one === undefined ? "" : place, selected: one === value }, text);
  const select = h("select", { required }, all.map(option));
  return { element: labelled(title, select, help), read: () => all[select.selectedIndex][0] };
}

export function severalControl({ title, help }, options) {
  const boxes = options.map(() => h("input", { type: "checkbox" }));
  const list = h("div.several");

  /** What is ticked stays in sight, whatever is searched for. */
  function show(part) {
    const places = [...options.keys()];
    const matches = (place) => options[place][1].toLowerCase().includes(part.toLowerCase());
    const found = new Set(places.filter(matches).slice(0, MOST_BOXES));
    const shown = places.filter((place) => found.has(place) || boxes[place].checked);
    fill(list, shown.map((place) => h("label", boxes[place], options[place][1])));
  }

  show("");
  const search = options.length > MOST_BOXES && finder(`Find one of ${count(options.length)}`, show);

  function read() {
    const chosen = options.filter((_, place) => boxes[place].checked).map(([value]) => value);
    return chosen.length ? chosen : undefined;
  }

  return { element: fieldset(title, help, search, list), read };
}

/** From `[name, control]` pairs to one control for an object. */
export function group(members) {
  function read() {
    const values = members.map(([name, control]) => [name, control.read()]);
    const given = values.filter(([, value]) => value !== undefined);
    return given.length ? Object.fromEntries(given) : undefined;
  }
  return { element: h("div.fields", members.map(([, control]) => control.element)), read };
}

/** A control that `build` makes anew whenever the `leader` control changes. */
export function following(leader, build) {
  let current = build(leader.read());
  const element = h("div.follows", current.element);
  leader.element.addEventListener("change", () => {
    current = build(leader.read());
    element.replaceChildren(current.element);
  });
  return { element, read: () => current.read() };
}

export function fieldset(title, help, ...content) {
  return h("fieldset", h("legend", title), help && h("small", help), content);
}

export function titled({ title, help }, control) {
  return { element: fieldset(title, help, control.element), read: control.read };
}

export const asOptions = (values) => values.map((value) => [value, String(value)]);
