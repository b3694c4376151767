// Clusters and projections.

import { bars } from "./bars.js";
import { card, facts, hint, overTwo } from "./dom.js";
import { count, number, percent, shortened } from "./format.js";
import { axis, marker, plot } from "./plot.js";
import { figure, table, text } from "./table.js";

export function clusterCards({ clusters, classes, n_rows, inertia, total_inertia }, scatter) {
  const commonest = ({ counts, size }) => {
    const most = Math.max(...counts);
    return most ? `${classes[counts.indexOf(most)]} (${percent(most / size)})` : "";
  };
  const columns = [
    figure("Cluster", (one) => one.cluster),
    figure("Rows", (one) => count(one.size)),
    figure("Central row", (one) => one.central_row),
    classes && text("Commonest class", commonest),
  ];
  const overview = facts([
    ["Rows", count(n_rows)],
    ["Inertia", number(inertia)],
    ["As one cluster", number(total_inertia)],
  ]);
  const groups = clusters.map((one) => [one.cluster, `Cluster ${one.cluster}`]);
  return [
    card("Rows by cluster", scatterPlot(scatter, scatter.clusters, groups, n_rows)),
    card("Clusters", overview, table("Clusters", columns, clusters, 15)),
  ];
}

export function projectionCards({ components, classes, n_rows }, scatter) {
  const groups = [...(classes ?? []), null].map((label) => [label, label ?? "No class"]);
  const hasShares = components.every((one) => one.explained_variance_ratio != null);
  const key = hasShares ? "explained_variance_ratio" : "explained_variance";
  const entries = components.map((one) => [one.name, one[key]]);
  const labels = scatter.labels ?? scatter.axes[0].values.map(() => null);
  return [
    card("Rows by component", scatterPlot(scatter, labels, groups, n_rows)),
    card("Components", bars("Component", "Variance", entries, hasShares ? percent : number)),
  ];
}

/** `groups` are `[key, name]`, and `keys` has one of those keys for each row. */
function scatterPlot({ axes, labels }, keys, groups, nRows) {
  if (!axes.length) return hint("There is no numeric column to plot, or the dataset was deleted.");
  const size = keys.length > 500 ? 6 : 8;
  const rowsOf = Map.groupBy(keys.keys(), (row) => keys[row]);

  function draw(x, y) {
    const traces = groups.map(([key, name], place) => {
      const rows = rowsOf.get(key) ?? [];
      return {
        name: shortened(name),
        x: rows.map((row) => axes[x].values[row]),
        y: rows.map((row) => (axes[y] ? axes[y].values[row] : row)),
        hovertext: rows.map((row) => labels?.[row] ?? name),
        mode: "markers",
        marker: { ...marker(place, size), opacity: 0.7 },
      };
    });
    const yaxis = axes[y] ? axis(axes[y].name) : axis("Rows, in order", { showticklabels: false });
    const layout = { xaxis: axis(axes[x].name), yaxis, height: 480 };
    return plot("Scatter plot of the rows", traces.filter((trace) => trace.x.length), layout);
  }

  return [
    axes.length > 2 ? overTwo(axes.map((one) => one.name), draw) : draw(0, 1),
    keys.length < nRows && hint(`A sample of ${count(keys.length)} of ${count(nRows)} rows.`),
  ];
}
