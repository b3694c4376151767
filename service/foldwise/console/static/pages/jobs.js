import { at, link } from "../client/actions.js";
import { v1 } from "../client/api.js";
import { curlCard } from "../client/curl.js";
import { listing } from "../client/listing.js";
import { isActive, pause } from "../client/progress.js";
import { badge, fill, h, heading, hint, picker } from "../views/dom.js";
import { score, time, words } from "../views/format.js";
import { jobTitle } from "../views/headline.js";
import { failure } from "../views/notices.js";
import { figure, text, word } from "../views/table.js";

const FILTERS = {
  kind: ["train", "sweep", "compare", "predict", "cluster", "project"],
  status: ["queued", "running", "succeeded", "failed", "cancelled"],
};

const COLUMNS = [
  text("Job", (job) => link(at`jobs/${job.id}`, jobTitle(job))),
  word("Status", (job) => badge(job.status)),
  figure("Score", (job) => score(job.summary?.value)),
  word("Metric", (job) => job.summary && words(job.summary.metric)),
  figure("Baseline", (job) => score(job.summary?.baseline)),
  figure("Submitted", (job) => time(job.created_at)),
];

export async function jobListing(call) {
  const list = await listing("Jobs", COLUMNS, call);
  if (list) keepCurrent(list);
  return list;
}

async function keepCurrent(list) {
  do {
    await pause(2);
    // Redrawing would take the focus from someone who is tabbing through the list.
    const isWanted = list.isConnected && !list.querySelector(":focus-visible");
    if (isWanted && list.items.some(isActive)) await list.reload().catch(() => {});
  } while (list.isConnected);
}

export async function jobsPage() {
  const call = { path: v1`jobs`, query: { limit: 25 } };
  const [place, curl] = [h("div"), curlCard()];

  async function load() {
    const none = hint("No jobs here. Start one from ", link(at``, "a dataset"), ".");
    fill(place, (await jobListing(call).catch(failure)) ?? none);
    curl.show(call);
  }

  const filter = ([name, values]) =>
    picker(words(name), ["Any", ...values.map(words)], (chosen) => {
      call.query[name] = values[chosen - 1];
      load();
    });
  await load();
  const filters = h("div.controls", Object.entries(FILTERS).map(filter));
  return [heading("Jobs"), h("div.card", filters, place), curl];
}
