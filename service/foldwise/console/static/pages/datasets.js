import { at, link } from "../client/actions.js";
import { v1 } from "../client/api.js";
import { may } from "../client/caller.js";
import { curlCard } from "../client/curl.js";
import { listing } from "../client/listing.js";
import { card, h, heading, hint } from "../views/dom.js";
import { count, time } from "../views/format.js";
import { figure, text } from "../views/table.js";
import { dropZone, uploadCall } from "./upload.js";

const COLUMNS = [
  text("Name", (one) => link(at`datasets/${one.id}`, one.name)),
  figure("Rows", (one) => count(one.n_rows)),
  figure("Columns", (one) => count(one.columns.length)),
  figure("Uploaded", (one) => time(one.created_at)),
];

const STEPS = [
  ["Drop a table", "It is read as it is, and you see what was decided about each column."],
  ["Train or compare", "Scores come from rows that the model never saw, with an interval and a baseline."],
  ["Predict", "Try a row here, call the API, or download the model."],
];

export async function datasetsPage() {
  const call = { path: v1`datasets`, query: { limit: 20 } };
  const list = await listing("Datasets", COLUMNS, call);
  const example = link(at`datasets/ds_example`, "Try the built-in iris table");
  const steps = STEPS.map(([title, note]) => h("li.card", h("h2", title), hint(note)));
  return [
    heading(list || !may("write") ? "Datasets" : "Start with a table"),
    may("write") && dropZone(),
    h("p", "No file at hand? ", example, "."),
    list ? card("Your datasets", list) : h("ol.steps", steps),
    curlCard(may("write") && uploadCall({ name: "table.csv" }), call),
  ];
}
