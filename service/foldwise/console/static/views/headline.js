// What a result leads with: the score, its interval, the baseline and the findings.

import { card, facts, h, hint } from "./dom.js";
import { count, counted, interval, score, seconds, words } from "./format.js";
import { notices } from "./notices.js";

/** The job in a few words. */
export function jobTitle({ kind, request }) {
  const learner = request.learner && words(request.learner.name);
  const titles = {
    train: () => `${learner}${request.learner.grid ? ", tuned," : ""} for ${request.target}`,
    sweep: () => `${learner} sweep for ${request.target}`,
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
    h("div", h("p.value", score(summary.value)), measures),
    hint(
      "The baseline is what answering without any feature scores.",
      summary.optimistic && " The best of several scores owes a part to luck: expect a little less.",
    ),
  );
}

export function findingsCard(findings) {
  return card("Findings", notices(findings) || hint("Nothing to point out."));
}
