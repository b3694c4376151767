// What a result leads with: the score, its interval, the baseline and the findings.

import { card, facts, h, hint } from "./dom.js";
import { count, counted, interval, score, seconds, words } from "./format.js";
import { notices } from "./notices.js";

/** The job in a few words. */
export function jobTitle({ kind, request }) {
  const learner = request.learner && words(request.learner.name);
  const titles = {
    train: () => `${learner}${request.learner.grid ? ", tuned," : ""} for ${request.target}`,
    sweep: () => `${learner} ${request.train_fractions ? "learning curve" : "sweep"} for ${request.target}`,
    compare: () => `${request.models ? "Models" : "Learners"} compared for ${request.target}`,
    predict: () => "Predictions",
    cluster: () => counted(request.clusters, "cluster"),
    project: () => `${words(request.projection.method)} projection`,
  };
  return request.name ?? titles[kind]();
}

function testedBy({ evaluation }) {
  if (!evaluation) return "Unseen rows";
  const { method, folds, repeats } = evaluation;
  const name = method === "kfold" ? `${folds} folds` : words(method);
  return repeats > 1 ? `${name} × ${count(repeats)}` : name;
}

export function scoreCard({ summary, request, started_at, finished_at }, winner) {
  const measures = facts([
    ["95% interval", summary.ci ? interval(summary.ci) : "None known"],
    ["Baseline", score(summary.baseline)],
    ["Tested on", testedBy(request)],
    ["Took", started_at && seconds((new Date(finished_at) - new Date(started_at)) / 1000)],
  ]);
  const name = h("h2", words(summary.metric), winner && ` of the best: ${winner}`);
  return h(
    "section.card.score",
    { "aria-label": "Score" },
    name,
    h("div", h("p.value", score(summary.value)), measures, gauge(summary)),
    hint(
      "The baseline is the score of a guess that uses no feature.",
      summary.optimistic && " The best of several scores owes a part to luck: expect a little worse.",
    ),
  );
}

/** The interval and the baseline on one line, which shows at a glance whether they are apart. */
function gauge({ value, ci, baseline }) {
  if (!ci || baseline == null) return null;
  const [low, high] = [Math.min(baseline, ...ci), Math.max(baseline, ...ci)];
  const at = (point) => `${12 + (76 * (point - low)) / (high - low || 1)}%`;
  return h(
    "div.gauge",
    { "aria-hidden": "true" },
    h("span.range", { style: { left: at(ci[0]), right: `calc(100% - ${at(ci[1])})` } }),
    h("span.base", { style: { left: at(baseline) } }, h("small", "Baseline")),
    h("span.point", { style: { left: at(value) } }, h("small", "Score")),
  );
}

export function findingsCard(findings) {
  return card("Findings", notices(findings) || hint("Nothing to point out."));
}
