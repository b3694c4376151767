import { shortened } from "./format.js";
import { axis, colour, marker, namedAxis, plot } from "./plot.js";

/** An axis is `{name, values, isNamed}`. `labels` runs across first. `rows` are drawn on top. */
export function regionsPlot({ classes, target }, across, up, labels, rows) {
  const placeOf = new Map(classes.map((label, place) => [String(label), place]));
  const [xs, ys] = [across, up].map(({ values, isNamed }) => (isNamed ? [...values.keys()] : values));
  const grid = ys.map((_, y) => labels.slice(y * xs.length, (y + 1) * xs.length));
  const band = (_, place) => [0, 1].map((end) => [(place + end) / classes.length, colour(place)]);
  const regions = {
    type: "heatmap",
    x: xs,
    y: ys,
    z: grid.map((row) => row.map((label) => placeOf.get(String(label)))),
    hovertext: grid,
    zmin: -0.5,
    zmax: classes.length - 0.5,
    colorscale: classes.flatMap(band),
    showscale: false,
    opacity: 0.25,
  };
  const points = classes.map((label, place) => {
    const own = rows.filter((row) => String(row[target]) === String(label));
    return {
      name: shortened(label),
      x: own.map((row) => position(across, row)),
      y: own.map((row) => position(up, row)),
      hovertext: `Actual: ${label}`,
      mode: "markers",
      marker: { ...marker(place), line: { color: "white", width: 0.7 } },
    };
  });
  const scale = ({ name, values, isNamed }) =>
    isNamed ? namedAxis(name, values) : axis(name, { showgrid: false });
  return plot(`Decision regions over ${across.name} and ${up.name}`, [regions, ...points], {
    height: 460,
    xaxis: scale(across),
    yaxis: scale(up),
    annotations: regionNames(labels, xs, ys),
  });
}

function position({ name, values, isNamed }, row) {
  if (!isNamed) return row[name];
  const place = values.indexOf(String(row[name]));
  return place < 0 ? null : place + 0.6 * (Math.random() - 0.5);
}

/** Each class's name, on the cell of its own that is nearest to their middle. */
function regionNames(labels, xs, ys) {
  const cells = labels.map((label, at) => ({ label, x: at % xs.length, y: Math.floor(at / xs.length) }));
  return [...new Set(labels)].map((label) => {
    const own = cells.filter((cell) => cell.label === label);
    const [x, y] = ["x", "y"].map((side) => own.reduce((sum, cell) => sum + cell[side], 0) / own.length);
    const distance = (cell) => Math.hypot(cell.x - x, cell.y - y);
    const middle = own.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best));
    return { text: shortened(label), x: xs[middle.x], y: ys[middle.y], showarrow: false, bgcolor: "#ffffffcc" };
  });
}
