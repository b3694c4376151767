// One prediction, and why the model gave it.

import { bars, largestFirst } from "./bars.js";
import { h, hint } from "./dom.js";
import { number, percent } from "./format.js";
import { notices } from "./notices.js";
import { rulesTable } from "./structure.js";
import { figure, table, text } from "./table.js";
import { verdict } from "./tree.js";

const NEIGHBOUR_COLUMNS = [
  figure("Training row", (one) => one.row),
  text("Class", (one) => String(one.label)),
  figure("Distance", (one) => number(one.distance)),
  figure("Vote", (one) => percent(one.weight)),
];

const KINDS = {
  path: (path, classes) => [
    h("ol.path", path.conditions.map((one) => h("li", one.text))),
    verdict(path, classes),
  ],
  rules: ({ rules }, classes) => rulesTable(rules, classes),
  neighbours: ({ neighbours }) => table("Neighbours", NEIGHBOUR_COLUMNS, neighbours, 10),
  contributions,
};

export function prediction({ classes, predictions, probabilities, explanations, warnings }) {
  const [label, why] = [predictions[0], explanations?.[0]];
  const entries = classes.map((name, place) => [name, probabilities[0][place]]);
  return [
    h("p.answer", h("small", "Predicted"), h("output", String(label))),
    notices(warnings),
    bars("Class", "Probability", largestFirst(entries), percent, 5),
    why && [h("h3", "Why"), KINDS[why.kind](why, classes, classes.indexOf(label))],
  ];
}

function contributions({ columns, base, scale }, classes, place) {
  // Only differences between scores count, so of two classes, theirs is what is shown.
  const isOdds = scale === "score" && classes.length === 2;
  const towards = (values) =>
    values.includes(null) ? values[place] : values[place] - (isOdds ? values[1 - place] : 0);
  const entries = columns.map(({ column, values }) => [column, towards(values)]);
  const unit = isOdds ? "log-odds" : scale;
  return [
    bars("Column", "Adds", largestFirst(entries)),
    hint(`To the ${unit} of ${classes[place]}, from a start of ${number(towards(base))}.`),
  ];
}
