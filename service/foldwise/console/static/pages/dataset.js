import { at, deleteButton, go } from "../client/actions.js";
import { get, v1 } from "../client/api.js";
import { may } from "../client/caller.js";
import { curlCard } from "../client/curl.js";
import { listing } from "../client/listing.js";
import { card, disclosure, facts, fill, h, heading, hint } from "../views/dom.js";
import { cell, count, counted, shortened, words } from "../views/format.js";
import { failure, notices } from "../views/notices.js";
import { columnsTable } from "../views/profiles.js";
import { figure, word } from "../views/table.js";
import { jobListing } from "./jobs.js";
import { rereadingForm } from "./upload.js";

const MOST_COLUMNS_IN_ROWS = 60;
const MARKS = new Map([[",", "comma"], [";", "semicolon"], ["\t", "tab"], [" ", "space"], [".", "point"]]);

export async function datasetPage(id) {
  const path = v1`datasets/${id}`;
  const dataset = await get(path);
  const { columns, warnings } = dataset;
  const rowsCall = { path: `${path}/rows`, query: { limit: 10 } };
  const [rows, jobs] = await Promise.all([
    listing("Rows", columns.slice(0, MOST_COLUMNS_IN_ROWS).map(cellsOf), rowsCall),
    jobListing({ path: v1`jobs`, query: { dataset_id: dataset.id, limit: 5 } }),
  ]);
  const size = `${counted(dataset.n_rows, "row")} · ${counted(columns.length, "column")} · ${id}`;
  const question = `Delete ${dataset.name}? Its results and models stay.`;
  const actions = may("write") && [
    h("a.button.primary", { href: at`datasets/${id}/new` }, "Train or compare"),
    id !== "ds_example" && deleteButton(question, path, () => go(at``)),
  ];
  const isCut = columns.length > MOST_COLUMNS_IN_ROWS;
  return [
    heading(dataset.name, size, actions),
    readingCard(dataset, warnings),
    jobs && card("Jobs", jobs),
    card("Columns", columnsTable(dataset)),
    card("Rows", rows, isCut && hint(`The first ${count(MOST_COLUMNS_IN_ROWS)} columns.`)),
    curlCard({ path }, rowsCall),
  ];
}

function cellsOf({ name, type }) {
  return (type === "numeric" ? figure : word)(name, (row) => shortened(cell(row[name]), 60));
}

function readingCard(dataset, warnings) {
  const shown = (value) =>
    typeof value === "boolean" ? (value ? "yes" : "no") : (MARKS.get(value) ?? value);
  const entries = Object.entries(dataset.read_as).map(([name, one]) => [words(name), shown(one)]);

  function options() {
    const place = h("div");
    rereadingForm(dataset).catch(failure).then((content) => fill(place, content));
    return place;
  }

  const again = may("write") && disclosure("Read it again with other options", options);
  return card("How it was read", facts(entries), notices(warnings), again);
}
