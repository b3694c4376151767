// A job and its results, as both the console and the report show them.

import { choices } from "./choices.js";
import { comparisonCards } from "./comparison.js";
import { decisions } from "./decisions.js";
import { badge, card, disclosure, h, heading, hint } from "./dom.js";
import { time } from "./format.js";
import { findingsCard, jobTitle, scoreCard } from "./headline.js";
import { failure } from "./notices.js";
import { clusterCards, projectionCards } from "./placements.js";
import { predictionsCard } from "./predictions.js";
import { scores } from "./scores.js";
import { structureCards } from "./structure.js";
import { sweepCards, swept } from "./sweep.js";

export function jobHeading(job, dataset, ...actions) {
  const subtitle = [badge(job.status), " ", dataset, ` · ${time(job.created_at)} · `, job.id];
  return heading(jobTitle(job), subtitle, actions);
}

export function result(report, link = (candidate) => candidate.name) {
  const { job, findings, evidence, structure, predictions, scatter } = report;
  const metric = job.summary?.metric ?? job.request.metric;
  const sweep = job.kind === "sweep" && report.candidates && swept(report.candidates);
  const winner = sweep ? sweep.name(sweep.candidates[0]) : report.candidates?.[0].name;
  const request = () => h("pre", { tabindex: 0 }, JSON.stringify(job.request, null, 2));
  return [
    job.error && card("The job failed", failure(job.error)),
    job.status === "cancelled" && card("The job was cancelled", hint("It has no results.")),
    job.summary && scoreCard(job, winner),
    (job.summary || findings.length > 0) && findingsCard(findings),
    predictions && predictionsCard(predictions, job.request, evidence?.metrics.rows),
    evidence && [decisions(evidence), scores(evidence.metrics, metric), choices(evidence.metrics)],
    structure && structureCards(structure, report.structure_is_cut),
    sweep && sweepCards(sweep, metric),
    report.comparison && comparisonCards(report, metric, link),
    report.clusters && clusterCards(report.clusters, scatter),
    report.components && projectionCards(report.components, scatter),
    h("div.card", disclosure("The request, with every default", request)),
  ];
}
