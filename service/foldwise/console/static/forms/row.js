// A row to predict, with a field for each of a model's inputs.

import { fill, h, labelled, newId } from "../views/dom.js";
import { count } from "../views/format.js";

const MOST_FIELDS = 60;

export function rowControl(inputs, example) {
  const cells = new Map(inputs.map(({ name }) => [name, example[name]]));

  function field({ name, categories }) {
    const options = categories?.map((value) => h("option", { value }));
    const known = options && h("datalist", { id: newId() }, options);
    const input = h("input", { value: String(cells.get(name) ?? ""), list: known?.id });
    // As text, which the model reads as it read its training file.
    input.oninput = () => cells.set(name, input.value === "" ? null : input.value);
    const element = labelled(name, input);
    if (known) element.append(known);
    return element;
  }

  function matching(part) {
    const found = inputs.filter(({ name }) => name.toLowerCase().includes(part.toLowerCase()));
    return found.slice(0, MOST_FIELDS).map(field);
  }

  const fields = h("div.fields.row", matching(""));
  const search = h("input", { type: "search", oninput: () => fill(fields, matching(search.value)) });
  const finder = inputs.length > MOST_FIELDS && labelled(`Find one of ${count(inputs.length)} inputs`, search);
  return { element: h("div.stack", finder, fields), read: () => Object.fromEntries(cells) };
}
