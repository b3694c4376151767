import { shortened } from "./format.js";
import { axis, colour, GREY, marker, namedAxis, plot } from "./plot.js";

const GAP = [null, null];
const AROUND = [[1, 0], [-1, 0], [0, 1], [0, -1]];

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
    isNamed
      ? namedAxis(name, values, { range: ends([...values.keys()]) })
      : axis(name, { showgrid: false, range: ends(values) });
  const traces = [regions, borders(grid, xs, ys), ...points];
  return plot(`Decision regions over ${across.name} and ${up.name}`, traces, {
    height: 460,
    xaxis: scale(across),
    yaxis: scale(up),
    annotations: regionNames(grid, xs, ys),
  });
}

/** A line wherever two classes meet, since many classes have to share colours. */
function borders(grid, xs, ys) {
  const [dx, dy] = [xs, ys].map(([first, second]) => (second - first) / 2);
  const corners = grid.flatMap((row, y) =>
    row.flatMap((label, x) => {
      const [left, low] = [xs[x] - dx, ys[y] - dy];
      const upright = x > 0 && row[x - 1] !== label ? [[left, low], [left, ys[y] + dy], GAP] : [];
      const level = y > 0 && grid[y - 1][x] !== label ? [[left, low], [xs[x] + dx, low], GAP] : [];
      return [...upright, ...level];
    }),
  );
  const [x, y] = [0, 1].map((side) => corners.map((corner) => corner[side]));
  return { x, y, mode: "lines", line: { color: GREY, width: 1 }, hoverinfo: "skip" };
}

/** The outer edges of evenly spaced cells. */
function ends(middles) {
  const half = (middles[1] - middles[0]) / 2;
  return [middles[0] - half, middles.at(-1) + half];
}

function position({ name, values, isNamed }, row) {
  if (!isNamed) return row[name];
  const place = values.findIndex((value) => String(value) === String(row[name]));
  return place < 0 ? null : place + 0.6 * (Math.random() - 0.5);
}

/** Each class's name, on the cell of its own that is farthest from any other class or an edge. */
function regionNames(grid, xs, ys) {
  function room(label, x, y) {
    let reach = 1;
    while (AROUND.every(([dx, dy]) => grid[y + reach * dy]?.[x + reach * dx] === label)) reach++;
    return reach;
  }

  const cells = grid.flatMap((row, y) => row.map((label, x) => ({ label, x, y, room: room(label, x, y) })));
  return [...Map.groupBy(cells, (cell) => cell.label)].map(([label, own]) => {
    const most = Math.max(...own.map((cell) => cell.room));
    const roomiest = own.filter((cell) => cell.room === most);
    const { x, y } = roomiest[Math.floor(roomiest.length / 2)];
    return { text: shortened(label), x: xs[x], y: ys[y], showarrow: false, bgcolor: "#ffffffcc" };
  });
}
