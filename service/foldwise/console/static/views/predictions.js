import { card, facts, hint } from "./dom.js";
import { cell, count, percent, words } from "./format.js";
import { prose } from "./notices.js";
import { figure, table, text } from "./table.js";

/** A predict job's first rows, and how many of all were scored. */
export function predictionsCard({ n_rows, classes, items, unscored }, request, rowCounts) {
  const columns = [
    figure("Row", (one) => one.row),
    request.id_column != null && text(request.id_column, (one) => cell(one.id)),
    ...request.keep_columns.map((name) => text(name, (one) => cell(one.columns[name]))),
    items.some((one) => one.actual != null) && text("Actual", (one) => cell(one.actual)),
    text("Predicted", (one) => cell(one.label)),
    figure("Probability", (one) => percent(one.probabilities[classes.indexOf(one.label)])),
  ];
  const counts = Object.entries(rowCounts ?? { total: n_rows });
  return card(
    "Predictions",
    facts(counts.map(([name, n]) => [words(name), count(n)])),
    unscored && hint(prose(unscored.detail)),
    table("Predictions", columns, items, 10),
    items.length < n_rows && hint(`The first ${items.length} of ${count(n_rows)} rows.`),
  );
}
