import { at, deleteButton, downloadButton, form, go, link, submit } from "../client/actions.js";
import { ask, excusing, get, v1 } from "../client/api.js";
import { may } from "../client/caller.js";
import { curlCard } from "../client/curl.js";
import { rowControl } from "../forms/row.js";
import { card, fill, h, heading, hint, pair } from "../views/dom.js";
import { bytes, counted } from "../views/format.js";
import { prediction } from "../views/explanation.js";
import { aliasCall, aliasCard } from "./aliases.js";
import { modelTitle } from "./models.js";
import { regionsCard } from "./regions.js";

/** What the service says when it can predict a row but not explain it. */
const unexplained = excusing([403, 422]);

export async function modelPage(id) {
  const model = await get(v1`models/${id}`);
  const path = v1`models/${model.id}`;
  const row = rowControl(model.inputs, (await get(`${path}/example`)).rows[0]);
  const pickle = { path: `${path}/pickle`, saves: true };
  const [answer, curl] = [h("div.stack", hint("Fill in a row, and predict.")), curlCard()];
  let explain = true;

  const call = () => ({ method: "POST", path: `${path}/predict`, body: { rows: [row.read()] } });
  const showCalls = () =>
    curl.show(call(), may("read") && pickle, may("write") && aliasCall("production", model.id));

  async function predict() {
    const explained = explain && (await ask({ ...call(), query: { explain } }).catch(unexplained));
    const predicted = explained || (await ask(call()));
    explain = Boolean(explained);
    fill(answer, prediction(predicted), !explain && hint("There is no explanation to give."));
  }

  row.element.addEventListener("input", showCalls);
  showCalls();
  answer.ariaLive = "polite";
  const note = hint("Each field starts at a typical value. An empty one is missing.");
  return [
    modelHeading(model, path, pickle),
    pair(
      card("Try a prediction", form(predict, note, row.element, submit("Predict"))),
      card("Answer", answer),
    ),
    may("read") && [regionsCard(model, row), await aliasCard(model)],
    curl,
  ];
}

function modelHeading(model, path, pickle) {
  const sizes = [
    counted(model.classes.length, "class", "classes"),
    counted(model.n_rows, "training row"),
    bytes(model.size_bytes),
    model.id,
  ];
  const job = may("read") && [link(at`jobs/${model.job_id}`, "Scores and structure"), " · "];
  return heading(
    modelTitle(model),
    [job, sizes.join(" · ")],
    may("read") && downloadButton("Download pickle", pickle),
    may("write") && deleteButton("Delete this model?", path, () => go(at`models`)),
  );
}
