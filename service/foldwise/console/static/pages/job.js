import { at, button, deleteButton, downloadButton, go, link, refresh } from "../client/actions.js";
import { ask, get, v1 } from "../client/api.js";
import { may } from "../client/caller.js";
import { curlCard } from "../client/curl.js";
import { follow, isActive } from "../client/progress.js";
import { card, fill, h } from "../views/dom.js";
import { count, seconds, words } from "../views/format.js";
import { failure } from "../views/notices.js";
import { jobHeading, result } from "../views/result.js";

/** The routes that have what each part of a report has. */
const ROUTES = {
  findings: ["findings"],
  evidence: ["metrics", "confusion-matrix", "roc", "precision-recall", "lift", "calibration"],
  predictions: ["predictions"],
  candidates: ["candidates"],
  comparison: ["comparison"],
  clusters: ["clusters"],
  components: ["components"],
  scatter: ["rows"],
};

export async function jobPage(id, signal) {
  const report = await get(v1`jobs/${id}/report`, { format: "json" });
  const { job, dataset_name: name } = report;
  const path = v1`jobs/${job.id}`;
  const dataset = name == null ? "A deleted dataset" : link(at`datasets/${job.request.dataset_id}`, name);
  if (isActive(job)) {
    const cancel = { method: "POST", path: `${path}/cancel` };
    return [
      jobHeading(job, dataset, may("write") && button("Cancel", () => ask(cancel), "button.danger")),
      progressCard(job, signal),
      result(report),
      curlCard({ path: `${path}/events` }, may("write") && cancel),
    ];
  }
  const file = { path: `${path}/report`, saves: true };
  const routes = Object.keys(ROUTES).flatMap((part) => (report[part] ? ROUTES[part] : []));
  const structure = report.structure && { path: v1`models/${job.model_id}/structure` };
  return [
    jobHeading(job, dataset, actions(report, path, file)),
    result(report, candidateLink),
    curlCard({ path }, routes.map((route) => ({ path: `${path}/${route}` })), structure, file),
  ];
}

function actions({ job, dataset_name, evidence, predictions, scatter }, path, file) {
  const csv = (route) => ({ path: `${path}/${route}`, query: { format: "csv" } });
  const primary = (href, text) => h("a.button.primary", { href }, text);
  const mayRetry = job.status !== "succeeded" && may("write") && dataset_name != null;
  return [
    job.model_id && primary(at`models/${job.model_id}`, "Use the model"),
    mayRetry && primary(at`datasets/${job.request.dataset_id}/new`, "New job"),
    downloadButton("Report", file),
    (evidence || predictions) && downloadButton("Predictions", csv("predictions")),
    scatter && downloadButton("Rows", csv("rows")),
    may("write") && deleteButton("Delete this job? Its model stays.", path, () => go(at`jobs`)),
  ];
}

function candidateLink({ name, job_id, model_id }) {
  if (job_id) return link(at`jobs/${job_id}`, name);
  return model_id ? link(at`models/${model_id}`, name) : name;
}

function progressCard(job, signal) {
  const [bar, text] = [h("progress", { "aria-label": "Progress" }), h("p")];

  function show({ status, progress: { done, total, stage, seconds_left } }) {
    if (done) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
    const steps = total > 0 && ` · ${count(done)} of ${count(total)}`;
    const left = seconds_left >= 1 && ` · about ${seconds(seconds_left)} left`;
    fill(text, h("strong", words(stage)), steps, left);
    const badge = bar.closest("main")?.querySelector(".heading .badge");
    if (badge) fill(badge, status).className = `badge ${status}`;
  }

  show(job);
  follow(job.id, show, () => fill(text, "The service is not answering. Trying again…"), signal).then(
    () => signal.aborted || refresh(),
    (error) => text.replaceWith(failure(error)),
  );
  return card("Progress", bar, text);
}
