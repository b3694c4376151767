// Getting a file to the service, and reading it again with other options.

import { at, attempt, form, go, submit } from "../client/actions.js";
import { ask, v1 } from "../client/api.js";
import { textControl } from "../forms/controls.js";
import { loadOpenapi, objectControl, openapi } from "../forms/schema.js";
import { fill, h, hint, labelled } from "../views/dom.js";

/** By dataset id. The service keeps the table and not the file, so only this tab can resend it. */
const files = new Map();

export function uploadCall(file, options) {
  return { method: "POST", path: v1`datasets`, query: { name: file.name, ...options }, file };
}

async function upload(file, options) {
  const dataset = await ask(uploadCall(file, options));
  files.set(dataset.id, file);
  go(at`datasets/${dataset.id}`);
}

export function dropZone() {
  const invitation = "Drop a file here, or choose one";
  const input = h("input.unseen", { type: "file", onchange: () => take(input.files[0]) });
  const title = h("strong", { "aria-live": "polite" }, invitation);
  const formats = hint("CSV, Excel, Parquet, JSON, ARFF or LIBSVM, compressed or not");
  const zone = h("label.drop", input, title, formats);
  const options = h("div");

  async function take(file) {
    if (!file) return;
    fill(title, `Reading ${file.name}…`);
    await attempt(zone, () => upload(file));
    fill(title, invitation);
    input.value = "";
    if (zone.refusal?.isConnected) fill(options, h("div.card", await readingForm(file)));
  }

  for (const type of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(type, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files[0]);
    });
  }
  return h("div.stack", zone, options);
}

export const rereadingForm = (dataset) => readingForm(files.get(dataset.id));

/** The upload's options. Without a file at hand, it asks for one. */
async function readingForm(file) {
  await loadOpenapi();
  const { parameters } = openapi.paths["/v1/datasets"].post;
  const inQuery = parameters.filter((one) => one.in === "query");
  const properties = Object.fromEntries(inQuery.map((one) => [one.name, one.schema]));
  const columnTypes = (about) =>
    textControl({ ...about, placeholder: "zip:categorical, id:identifier" }, (text) =>
      text.split(/(?<=:[a-z]+)\s*,\s*/),
    );
  const options = objectControl({ properties }, { type: columnTypes });
  const input = h("input", { type: "file", required: true });
  return form(
    () => upload(file ?? input.files[0], options.read()),
    file ? hint(`This makes a new dataset from ${file.name}.`) : labelled("The file", input),
    options.element,
    submit("Read again"),
  );
}
