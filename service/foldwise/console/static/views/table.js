import { fill, h } from "./dom.js";
import { count } from "./format.js";

export const text = (title, cell) => ({ title, cell, style: "text" });
export const word = (title, cell) => ({ title, cell, style: "word" });
export const figure = (title, cell) => ({ title, cell, style: "figure" });

/** A wide table scrolls, by keyboard too. */
export function scrolling(name, content) {
  return h("div.scrolls", { tabindex: 0, role: "group", "aria-label": name }, content);
}

/** Columns are made by `text`, `word` and `figure`. Rows are shown `step` at a time. */
export function table(name, columns, items, step = 30) {
  columns = columns.filter(Boolean);
  const titles = columns.map(({ title, style }) => h(`th.${style}`, { scope: "col" }, title));
  const row = (item, place) =>
    h("tr", columns.map(({ cell, style }) => h(`td.${style}`, cell(item, place))));
  const body = h("tbody");
  const more = h("button.more", { type: "button", onclick: () => show((step *= 2)) });

  function show(n) {
    const start = body.rows.length;
    body.append(...items.slice(start, start + n).map((item, place) => row(item, start + place)));
    more.hidden = body.rows.length === items.length;
    fill(more, `Show more (${count(items.length - body.rows.length)} left)`);
  }

  show(step);
  return h("div", scrolling(name, h("table", h("thead", h("tr", titles)), body)), more);
}
