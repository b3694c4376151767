import { h } from "./dom.js";
import { number } from "./format.js";
import { figure, table, text } from "./table.js";

/** `[name, value]` pairs as a table of bars, in their order. Negative values point left. */
export function bars(nameTitle, valueTitle, entries, format = number, step = 10) {
  const low = entries.reduce((least, [, value]) => Math.min(least, value ?? 0), 0);
  const span = entries.reduce((most, [, value]) => Math.max(most, value ?? 0), 0) - low || 1;

  function bar([, value]) {
    const width = `${(100 * Math.abs(value)) / span}%`;
    const start = `${(100 * (Math.min(value, 0) - low)) / span}%`;
    const drawn = h(value < 0 ? "span.negative" : "span", { style: { width, "margin-left": start } });
    return h("span.meter.wide", drawn);
  }

  const columns = [
    text(nameTitle, ([name]) => String(name)),
    figure(valueTitle, ([, value]) => format(value)),
    { title: "", cell: bar, style: "bar-cell" },
  ];
  return table(valueTitle, columns, entries, step);
}

export const largestFirst = (entries) => entries.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
