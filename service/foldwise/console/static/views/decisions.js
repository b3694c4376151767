// The confusion matrix and the curves, with the control that ties them together.

import { curveCard } from "./curves.js";
import { card, facts, fill, h, hint, labelled, pair, picker } from "./dom.js";
import { number, percent } from "./format.js";
import { matrix, sum } from "./matrix.js";

const KINDS = ["roc", "precision_recall", "lift", "calibration"];

export function decisions(evidence) {
  const cards = KINDS.map((kind) => curveCard(kind, evidence[kind]));
  const top = evidence.counts_by_threshold.length ? byThreshold : byClass;
  const [roc, precision, lift, calibration] = cards.map(({ element }) => element);
  return [top(evidence, cards), pair(roc, precision), pair(lift, calibration)];
}

function byClass({ matrix: { classes, counts } }, cards) {
  const show = (place) => cards.forEach((one) => one.show(place));
  show(0);
  const note = hint("The curves set one class against the rest. The other classes are grey.");
  return [
    card("Confusion matrix", matrix(classes, counts)),
    h("div.controls", picker("Curves of class", classes, show), note),
  ];
}

function byThreshold({ matrix: own, metrics, counts_by_threshold: steps }, cards) {
  const [roc, precision, ...others] = cards;
  const positive = own.classes.indexOf(metrics.positive_label);
  const last = steps.length - 1;
  const [counted, measured] = [h("div.stack"), h("div", { "aria-live": "polite" })];
  const slider = h("input", { type: "range", min: 0, max: 1, step: 1 / last });

  function show(counts, threshold) {
    const rate = rates(counts, positive);
    fill(counted, matrix(own.classes, counts));
    const shown = [
      ["Threshold", number(threshold)],
      ["Precision", percent(rate.precision)],
      ["Recall", percent(rate.recall)],
      ["Accuracy", percent(rate.accuracy)],
    ];
    fill(measured, facts(shown));
    roc.show(positive, [rate.falseAlarms, rate.recall]);
    precision.show(positive, [rate.recall, rate.precision]);
  }

  function reset() {
    slider.value = own.threshold ?? 0.5;
    show(own.counts, own.threshold);
  }

  slider.oninput = () => show(steps[Math.round(slider.value * last)], Number(slider.value));
  others.forEach((one) => one.show(positive));
  reset();
  const help = `A row is called ${metrics.positive_label} from this probability up. The model stays as it is.`;
  const controls = h(
    "div.stack",
    labelled("Threshold", slider, help),
    measured,
    h("button", { type: "button", onclick: reset }, "Reset"),
  );
  return card("Confusion matrix", pair(counted, controls));
}

function rates(counts, positive) {
  const [hits, alarms] = [counts[positive][positive], counts[1 - positive][positive]];
  const share = (part, whole) => (whole ? part / whole : null);
  return {
    precision: share(hits, hits + alarms),
    recall: share(hits, sum(counts[positive])),
    falseAlarms: share(alarms, sum(counts[1 - positive])),
    accuracy: share(counts[0][0] + counts[1][1], sum(counts.flat())),
  };
}
