// Decision regions: the model's answers over a grid of two features.

import { button } from "../client/actions.js";
import { ask, excusing, get, items, v1 } from "../client/api.js";
import { card, fill, h, hint, overTwo } from "../views/dom.js";
import { failure } from "../views/notices.js";
import { regionsPlot } from "../views/regions.js";

const MOST_STEPS = 64;
const MOST_CELLS_SENT = 600_000;
const MOST_CATEGORIES = 20;
const MOST_ROWS = 200;

/** `row` is the control whose values the other features keep. */
export function regionsCard(model, row) {
  const place = h("div.stack.regions", hint("Choosing two features…"));
  content(model, row).catch(failure).then((drawn) => fill(place, drawn));
  return card("Decision regions", place);
}

async function content(model, row) {
  const dataset = await get(v1`datasets/${model.dataset_id}`).catch(excusing([404]));
  const columns = new Map(dataset?.columns.map((column) => [column.name, column]));
  const steps = Math.min(MOST_STEPS, Math.floor(Math.sqrt(MOST_CELLS_SENT / model.inputs.length)));
  const axes = model.inputs.map((one) => axisOf(one, columns.get(one.name), steps)).filter(Boolean);
  if (axes.length < 2) {
    return hint("This needs two features that vary, and their ranges from the dataset.");
  }
  const [points, ranks] = dataset ? await Promise.all([sample(dataset), ranking(model)]) : [[], new Map()];
  const rank = ({ name }) => ranks.get(name) ?? ranks.size;
  axes.sort((a, b) => a.isNamed - b.isNamed || rank(a) - rank(b));
  let redraw;

  function draw(x, y) {
    if (x === y) return hint("Choose two different features.");
    const place = h("div.regions", hint("Predicting…"));
    redraw = () =>
      answers(model, row.read(), axes[x], axes[y])
        .then((labels) => regionsPlot(model, axes[x], axes[y], labels, points))
        .catch(failure)
        .then((content) => fill(place, content));
    redraw();
    return place;
  }

  const [controls, drawn] = overTwo(axes.map((one) => one.name), draw);
  controls.append(button("Redraw", () => redraw()));
  const note = "Other features keep the values of the row above. Points are rows of the dataset, " +
    "with their actual classes and their own other values.";
  return [controls, drawn, hint(note)];
}

/** Each column's place by how much it tells of the target, so that the first plot shows something. */
async function ranking({ dataset_id, target }) {
  const path = v1`datasets/${dataset_id}/feature-scores`;
  // It can refuse a table that the job took only with its own `types`.
  const scores = await items(path, { target, limit: 100 }).catch(excusing([422], []));
  return new Map(scores.map(({ column }, place) => [column, place]));
}

function axisOf({ name, categories }, column, steps) {
  if (categories?.length > 1) {
    return { name, isNamed: true, values: categories.slice(0, Math.min(MOST_CATEGORIES, steps)) };
  }
  if (categories || !(column?.max > column?.min)) return null;
  if (column.n_distinct === 2) return { name, isNamed: true, values: [column.min, column.max] };
  const at = (step) => column.min + ((column.max - column.min) * step) / (steps - 1);
  return { name, isNamed: false, values: Array.from({ length: steps }, (_, step) => at(step)) };
}

/** Stretches from all over the dataset, since a file is often sorted by class. */
async function sample({ id, n_rows, columns }) {
  const parts = n_rows > MOST_ROWS ? 5 : 1;
  const limit = Math.ceil(Math.min(MOST_ROWS, 100_000 / columns.length) / parts);
  const starts = Array.from({ length: parts }, (_, part) => Math.floor((part * n_rows) / parts));
  const pages = starts.map((cursor) => items(v1`datasets/${id}/rows`, { limit, cursor }));
  return (await Promise.all(pages)).flat();
}

/** The predicted labels, row by row of the grid. */
async function answers(model, others, across, up) {
  const grid = up.values.flatMap((y) => across.values.map((x) => [x, y]));
  const cells = (name) => {
    const place = [across.name, up.name].indexOf(name);
    return grid.map((point) => (place < 0 ? others[name] : point[place]));
  };
  const body = { columns: Object.fromEntries(model.inputs.map(({ name }) => [name, cells(name)])) };
  return (await ask({ method: "POST", path: v1`models/${model.id}/predict`, body })).predictions;
}
