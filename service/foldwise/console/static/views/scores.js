// Every metric: overall, by class and by fold.

import { card, facts, hint, pair } from "./dom.js";
import { count, interval, score, words } from "./format.js";
import { axis, marker, plot } from "./plot.js";
import { figure, table, text, word } from "./table.js";

export function scores(metrics, metric) {
  return [
    pair(foldsCard(metrics.folds, metric), classesCard(metrics.per_class)),
    card("All metrics", overall(metrics), metrics.bootstrap && bootstrap(metrics.bootstrap)),
  ];
}

function overall({ test, train, baseline }) {
  const columns = [
    word("Metric", words),
    figure("Test", (name) => score(test[name].value)),
    figure("95% interval", (name) => interval(test[name].ci)),
    Object.keys(train).length && figure("Training", (name) => score(train[name]?.value)),
    figure("Baseline", (name) => score(baseline[name]?.value)),
  ];
  const isAveraged = Object.values(test).some((one) => one.basis === "folds");
  const note = "Means over folds can differ a little from the matrix and curves, which pool all rows.";
  return [table("All metrics", columns, Object.keys(test)), isAveraged && hint(note)];
}

function bootstrap(estimates) {
  const entries = Object.entries(estimates).map(([name, value]) => [words(name), score(value)]);
  return [hint("The bootstrap's estimates of accuracy:"), facts(entries)];
}

function classesCard(classes) {
  const rates = ["precision", "recall", "f1"];
  const columns = [
    text("Class", (one) => String(one.label)),
    figure("Rows", (one) => count(one.support)),
    ...rates.map((name) => figure(words(name), (one) => score(one[name]))),
  ];
  return card("By class", table("Scores by class", columns, classes, 8));
}

function foldsCard(folds, metric) {
  if (!folds.length) return null;
  const series = (side, name, place) => ({
    name,
    x: folds.map((fold) => fold.fold),
    y: folds.map((fold) => fold[side][metric]),
    mode: "markers",
    marker: marker(place, folds.length > 40 ? 5 : 9),
  });
  const traces = [series("test", "Test", 0), series("train", "Training", 1)];
  const xaxis = axis("Fold", { dtick: folds.length > 15 ? undefined : 1, showgrid: false });
  const title = "Training against test";
  const drawn = plot(title, traces, { xaxis, yaxis: axis(words(metric)), height: 280 });
  return card(title, drawn, hint("A wide gap suggests overfitting, and a wide spread too few rows."));
}
