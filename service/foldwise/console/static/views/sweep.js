// A sweep: curves over one param, or a heat map over two.

import { varying } from "./choices.js";
import { card, hint, overTwo, pair } from "./dom.js";
import { score, setting, settings, words } from "./format.js";
import { axis, BLUE, BLUES, errorBars, guide, marker, namedAxis, plot } from "./plot.js";
import { ranking } from "./ranking.js";

/** The candidates with `train_fraction` as one more param, the params that vary, and a namer. */
export function swept(ranked) {
  const candidates = ranked.map((one) => ({
    ...one,
    params: { ...one.params, train_fraction: one.train_fraction },
  }));
  const names = varying(candidates);
  return { candidates, names, name: (one) => settings(one.params, names) || words(one.learner) };
}

export function sweepCards({ candidates, names, name }, metric) {
  const scored = candidates.filter((one) => one.test[metric]?.value != null);
  const along = (place) => ({ name: names[place], values: valuesOf(candidates, names[place]) });
  const draw = (x, y) =>
    x === y ? curves(scored, along(x), metric) : heatMap(scored, along(x), along(y), metric, name);
  const note = "Each point is the best over the other params. Pick one param twice for its curve.";
  const drawn = names.length > 1 ? [overTwo(names, draw), hint(note)] : names.length && draw(0, 0);
  const title = names.includes("train_fraction") ? "Learning curve" : "Scores over the grid";
  return [
    pair(drawn ? card(title, drawn) : null, rocCard(scored, name)),
    card("Ranking", ranking(candidates, metric, name)),
  ];
}

/** Numbers in their order, and then the others in the grid's. */
function valuesOf(candidates, name) {
  const values = candidates.toSorted((a, b) => a.index - b.index).map((one) => one.params[name]);
  const numbers = values.filter(Number.isFinite).sort((a, b) => a - b);
  return [...new Set([...numbers, ...values].map(setting))];
}

const having = (ranked, { name }, value) =>
  ranked.filter((one) => setting(one.params[name]) === value);

function curves(ranked, param, metric) {
  const best = param.values.map((value) => having(ranked, param, value)[0]);
  // A grid's values often grow by factors, and are spaced evenly. Shares of the rows do not.
  const x = param.name === "train_fraction" ? param.values.map(Number) : undefined;
  const series = (side, name, place) => {
    const y = best.map((one) => one?.[side][metric]?.value);
    const hovertext = y.map((value, at) => `${param.name} = ${param.values[at]}: ${score(value)}`);
    return { name, x, y, hovertext, mode: "lines+markers", marker: marker(place, 8) };
  };
  const error_y = errorBars(best.map((one) => one?.test[metric]), BLUE);
  const traces = [{ ...series("test", "Test", 0), error_y }, series("train", "Training", 1)];
  const xaxis = x ? axis("Share of rows trained on") : namedAxis(param.name, param.values);
  return plot(`${words(metric)} by ${param.name}`, traces, { xaxis, yaxis: axis(words(metric)) });
}

function heatMap(ranked, across, up, metric, name) {
  const best = up.values.map((y) => {
    const row = having(ranked, up, y);
    return across.values.map((x) => having(row, across, x)[0]);
  });
  const each = (read) => best.map((row) => row.map((one) => (one ? read(one) : null)));
  const trace = {
    type: "heatmap",
    z: each((one) => one.test[metric].value),
    hovertext: each((one) => `${name(one)}\n${score(one.test[metric].value)}`),
    texttemplate: across.values.length <= 10 && up.values.length <= 12 ? "%{z:.3f}" : undefined,
    colorscale: BLUES,
    colorbar: { thickness: 10, outlinewidth: 0 },
    xgap: 2,
    ygap: 2,
  };
  return plot(`${words(metric)} by ${across.name} and ${up.name}`, [trace], {
    xaxis: namedAxis(across.name, across.values),
    yaxis: namedAxis(up.name, up.values),
  });
}

function rocCard(candidates, name) {
  if (candidates[0]?.fpr == null) return null;
  const trace = {
    x: candidates.map((one) => one.fpr),
    y: candidates.map((one) => one.tpr),
    hovertext: candidates.map(name),
    mode: "markers",
    marker: { ...marker(0, 8), opacity: 0.75 },
  };
  const title = "Candidates in ROC space";
  const [xaxis, yaxis] = [axis("False positive rate"), axis("True positive rate")];
  return card(title, plot(title, [trace], { xaxis, yaxis, height: 400, shapes: [guide([0, 0], [1, 1])] }));
}
