// Shows the page that the address names.

import { at, button, link, refresh } from "./client/actions.js";
import { key } from "./client/api.js";
import { caller, forgetCaller, identify, may } from "./client/caller.js";
import { datasetPage } from "./pages/dataset.js";
import { datasetsPage } from "./pages/datasets.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { keyPage } from "./pages/key.js";
import { modelPage } from "./pages/model.js";
import { modelsPage } from "./pages/models.js";
import { newJobPage } from "./pages/new-job.js";
import { fill, h, heading } from "./views/dom.js";
import { failure } from "./views/notices.js";

/** Each with the weakest role that it is of use to. A section's own page has its title. */
const ROUTES = [
  { pattern: /^(?:datasets)?$/, page: datasetsPage, role: "read", section: "datasets", title: "Datasets" },
  { pattern: /^datasets\/([^/]+)$/, page: datasetPage, role: "read", section: "datasets" },
  { pattern: /^datasets\/([^/]+)\/new$/, page: newJobPage, role: "write", section: "datasets" },
  { pattern: /^jobs$/, page: jobsPage, role: "read", section: "jobs", title: "Jobs" },
  { pattern: /^jobs\/([^/]+)$/, page: jobPage, role: "read", section: "jobs" },
  { pattern: /^models$/, page: modelsPage, role: "predict", section: "models", title: "Models" },
  { pattern: /^models\/([^/]+)$/, page: modelPage, role: "predict", section: "models" },
];

const main = document.querySelector("main");
let visit = new AbortController();

function newVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

async function render() {
  const signal = newVisit();
  const path = location.hash.replace(/^#\/?/, "");
  const route = ROUTES.find(({ pattern }) => pattern.test(path));
  main.ariaBusy = "true";
  const content = await build(route, path, signal).catch((error) => [
    heading("This page cannot be shown"),
    failure(error),
  ]);
  if (!signal.aborted) show(content, route?.section);
}

async function build(route, path, signal) {
  await identify();
  if (!route) throw new Error("There is no page at this address.");
  if (!path && !may("read")) return modelsPage();
  if (!may(route.role)) throw new Error(`It needs a key with the role \`${route.role}\`.`);
  return route.page(decodeURIComponent(path.match(route.pattern)[1] ?? ""), signal);
}

function show(content, section) {
  const tab = (one) =>
    h("a", { href: at`${one.section}`, "aria-current": one.section === section && "page" }, one.title);
  const tabs = ROUTES.filter((one) => one.title && may(one.role)).map(tab);
  fill(document.querySelector("nav"), tabs, link("docs", "API"));
  fill(document.getElementById("caller"), key.get() && caller && signedIn());
  fill(main, content).ariaBusy = null;
  document.title = `${main.querySelector("h1").textContent} · Foldwise`;
  (main.querySelector("[type=password]") ?? main).focus({ preventScroll: true });
}

function signedIn() {
  const forget = () => {
    signOut();
    refresh();
  };
  return [h("small", `${caller.workspace} · ${caller.role}`), button("Forget key", forget)];
}

function signOut() {
  key.forget();
  forgetCaller();
}

addEventListener("keyneeded", ({ detail: refusal }) => {
  newVisit();
  signOut();
  show(keyPage(refusal.code !== "missing_key"));
});
addEventListener("hashchange", () => render().then(() => scrollTo(0, 0)));
addEventListener("refresh", render);
// A file dropped beside the drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
render();
