// A row to predict, with a field for each of a model's inputs.

import { fill, finder, h, labelled, newId } from "../views/dom.js";
import { count } from "../views/format.js";
import { loosely } from "./controls.js";

const MOST_FIELDS = 30;
const MOST_CHOICES = 30;

/** Numbers are shown with a point, so one typed so is a number, whatever the file's decimal mark. */
function cellOf(text, type) {
  if (text === "") return null;
  const value = loosely(text);
  return type === "numeric" && Number.isFinite(value) ? value : text;
}

export function rowControl(inputs, example) {
  const cells = new Map(inputs.map(({ name }) => [name, example[name]]));

  function field({ name, type, categories }) {
    const options = categories?.map((value) => h("option", { value }, String(value)));
    const isChoice = options?.length <= MOST_CHOICES;
    const known = options && !isChoice && h("datalist", { id: newId() }, options);
    const input = isChoice
      ? h("select", options, h("option", { value: "" }, "(missing)"))
      : h("input", { list: known?.id });
    input.value = cells.get(name) ?? "";
    input.oninput = () => cells.set(name, cellOf(input.value, type));
    const element = labelled(name, input);
    if (known) element.append(known);
    return element;
  }

  function matching(part) {
    const found = inputs.filter(({ name }) => name.toLowerCase().includes(part.toLowerCase()));
    return found.slice(0, MOST_FIELDS).map(field);
  }

  const fields = h("div.fields.row", matching(""));
  const find = (part) => fill(fields, matching(part));
  const search = inputs.length > MOST_FIELDS && finder(`Find one of ${count(inputs.length)} inputs`, find);
  return { element: h("div.stack", search, fields), read: () => Object.fromEntries(cells) };
}
