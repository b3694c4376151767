import { h, hint } from "./dom.js";
import { count, percent, shortened } from "./format.js";
import { BLUES, namedAxis, plot } from "./plot.js";
import { scrolling } from "./table.js";

const MOST_CLASSES_IN_A_TABLE = 40;

export const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

/** Rows are actual. A cell's shade is its share of its row: blue if right, orange if wrong. */
export function matrix(classes, counts) {
  if (classes.length > MOST_CLASSES_IN_A_TABLE) return heatMap(classes, counts);
  const name = (label, scope) => h("th", { scope, title: String(label) }, shortened(label, 18));
  const rows = counts.map((row, actual) => {
    const total = sum(row);
    const cells = row.map((n, predicted) => {
      const title = `${classes[actual]} predicted as ${classes[predicted]}`;
      return shadedCell(n, total ? n / total : 0, actual === predicted, title);
    });
    return h("tr", name(classes[actual], "row"), cells);
  });
  const corner = h("th.corner", h("div", "Predicted →"), h("div", "Actual ↓"));
  const head = h("thead", h("tr", corner, classes.map((label) => name(label, "col"))));
  const size = classes.length > 8 ? "dense" : "roomy";
  const style = { "--classes": classes.length };
  return [
    scrolling("Confusion matrix", h(`table.matrix.${size}`, { style }, head, h("tbody", rows))),
    hint("Blue is right, orange wrong. The shade is the share of the row."),
  ];
}

function shadedCell(n, share, isRight, title) {
  // The root keeps a few errors among many rows visible.
  const strength = isRight ? share : Math.sqrt(share);
  const style = {
    background: n ? `rgb(${isRight ? "8 80 138" : "230 159 0"} / ${0.06 + 0.94 * strength})` : "",
    color: isRight && strength > 0.6 ? "white" : "",
  };
  const content = [h("span", count(n)), h("small", percent(share))];
  return h(n ? "td" : "td.none", { style, title: `${title}: ${percent(share)}` }, content);
}

function heatMap(classes, counts) {
  const z = counts.map((row) => {
    const total = sum(row) || 1;
    return row.map((n) => n / total);
  });
  const hovertext = counts.map((row, actual) =>
    row.map((n, predicted) => (n ? `${classes[actual]} as ${classes[predicted]}: ${n}` : "")),
  );
  const colorbar = { thickness: 10, tickformat: ".0%" };
  return plot("Confusion matrix", [{ type: "heatmap", z, hovertext, colorscale: BLUES, colorbar }], {
    height: 640,
    xaxis: namedAxis("Predicted", classes),
    yaxis: namedAxis("Actual", classes, { autorange: "reversed" }),
  });
}
