import { h } from "./dom.js";
import { bytes, interval, score, seconds, words } from "./format.js";
import { prose } from "./notices.js";
import { figure, table, text } from "./table.js";

/** The candidates of a sweep or a comparison. A column that none has a value for is left out. */
export function ranking(candidates, metric, name) {
  const optional = (title, value, format) =>
    candidates.some((one) => value(one) != null) && figure(title, (one) => format(value(one)));
  const columns = [
    figure("#", (one) => one.rank),
    text("Candidate", (one) => [name(one), one.error && h("small", prose(one.error.detail))]),
    figure(words(metric), (one) => (one.error ? "Failed" : score(one.test[metric]?.value))),
    optional("95% interval", (one) => one.test[metric]?.ci, interval),
    optional("Training", (one) => one.train[metric]?.value, score),
    optional("Fit", (one) => one.fit_seconds, seconds),
    optional("Predict 1,000", (one) => one.predict_seconds, seconds),
    optional("Size", (one) => one.model_size_bytes, bytes),
  ];
  return table("Ranking", columns, candidates, 15);
}
