// ROC, precision-recall, lift and calibration, each of one class against the rest.

import { card, fill, hint } from "./dom.js";
import { score } from "./format.js";
import { axis, BLUE, guide, ORANGE, plot } from "./plot.js";

const UNIT = { range: [-0.02, 1.02] };
const DIAGONAL = guide([0, 0], [1, 1]);
const MOST_OTHERS = 50;

const KINDS = {
  roc: {
    title: "ROC curve",
    x: ["fpr", "False positive rate"],
    y: ["tpr", "True positive rate"],
    note: (curve) => `Area ${score(curve.auc)} over all test predictions. The diagonal is chance.`,
    shapes: [DIAGONAL],
  },
  precision_recall: {
    title: "Precision and recall",
    x: ["recall", "Recall"],
    y: ["precision", "Precision"],
    note: (curve) => `Average precision ${score(curve.average_precision)} over all test predictions.`,
    shape: "vh",
  },
  lift: {
    title: "Lift",
    x: ["fraction", "Share of rows taken, likeliest first"],
    y: ["lift", "Lift", { rangemode: "tozero" }],
    note: () => "How many times as many of the class are found as by chance.",
    shapes: [guide([0, 1], [1, 1])],
  },
  calibration: {
    title: "Calibration",
    x: ["predicted", "Predicted probability"],
    y: ["observed", "Observed share"],
    note: (curve) => `Probabilities are off by ${score(curve.error)} on average.`,
    shapes: [DIAGONAL],
    mode: "lines+markers",
  },
};

/** `show` picks the class, and marks a point `[x, y]` if it is given one. */
export function curveCard(kind, curves) {
  const { title, x, y, note, shapes, shape, mode = "lines" } = KINDS[kind];
  const layout = { xaxis: axis(x[1], UNIT), yaxis: axis(y[1], y[2] ?? UNIT), shapes, height: 280 };
  const [drawn, caption] = [plot(title, [], layout), hint()];
  const line = (curve, color, width) => ({
    x: curve[x[0]],
    y: curve[y[0]],
    mode: "lines",
    line: { color, width, shape },
  });
  const others = curves.length > 2 ? curves.slice(0, MOST_OTHERS) : [];
  const behind = others.map((curve) => ({ ...line(curve, "#d3dae1", 1), hovertext: curve.label }));

  function show(place, point) {
    const marker = { color: ORANGE, size: 12, line: { color: "#17212b", width: 1.5 } };
    const dot = point ? [{ x: [point[0]], y: [point[1]], mode: "markers", marker }] : [];
    drawn.redraw([...behind, { ...line(curves[place], BLUE, 2.5), mode }, ...dot]);
    fill(caption, note(curves[place]));
  }

  return { element: card(title, drawn, caption), show };
}
