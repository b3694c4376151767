// Draws a report from the data in its own file.

import { fill, h } from "./views/dom.js";
import { parseJson } from "./views/format.js";
import { jobTitle } from "./views/headline.js";
import { jobHeading, result } from "./views/result.js";

const report = parseJson(document.getElementById("report").textContent);
const dataset = report.dataset_name ?? report.job.request.dataset_id;

document.title = `${jobTitle(report.job)} · Foldwise report`;
fill(
  document.querySelector("main"),
  jobHeading(report.job, dataset),
  result(report),
  h("footer.hint", "Made by Foldwise."),
);
