// A dataset's columns, with their types and profiles.

import { badge, fill, finder, h, hint } from "./dom.js";
import { count, number, percent, shortened } from "./format.js";
import { figure, table, text, word } from "./table.js";

const ROWS_AT_FIRST = 25;

export function columnsTable({ columns, n_rows }) {
  const shown = [
    text("Name", (one) => h("strong", one.name)),
    word("Type", (one) => badge(one.type)),
    word("Shape", (one) => spark(one.histogram?.counts ?? one.top_values?.map((top) => top.count))),
    text("Values", (one) => h("div.values", values(one, n_rows), h("small", one.type_reason))),
    figure("Distinct", (one) => count(one.n_distinct)),
    figure("Missing", (one) => count(one.n_missing)),
  ];

  function matching(part) {
    const found = columns.filter((one) => one.name.toLowerCase().includes(part.toLowerCase()));
    return found.length ? table("Columns", shown, found, ROWS_AT_FIRST) : hint("No such column.");
  }

  const place = h("div", matching(""));
  const search = finder("Find a column", (part) => fill(place, matching(part)));
  const isLong = columns.length > ROWS_AT_FIRST;
  return [isLong && h("div.controls", search), place];
}

function values({ min, max, mean, earliest, latest, top_values }, nRows) {
  if (min != null) return `${number(min)} to ${number(max)}, mean ${number(mean)}`;
  if (earliest) return `${earliest.slice(0, 10)} to ${latest.slice(0, 10)}`;
  const share = (top) => `${shortened(top.value)} ${percent(top.count / nRows)}`;
  return top_values?.slice(0, 3).map(share).join(" · ");
}

function spark(counts = []) {
  const most = Math.max(...counts);
  const bar = (n) => h("span", { style: { height: n ? `${4 + (96 * n) / most}%` : "0" } });
  return h("span.spark", { "aria-hidden": "true" }, counts.map(bar));
}
