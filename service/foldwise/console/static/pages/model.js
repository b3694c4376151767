import { at, button, deleteButton, downloadButton, form, go, link, submit } from "../client/actions.js";
import { ask, get, v1 } from "../client/api.js";
import { may } from "../client/caller.js";
import { curlCard } from "../client/curl.js";
import { rowControl } from "../forms/row.js";
import { card, fill, h, heading, hint, pair } from "../views/dom.js";
import { bytes, counted } from "../views/format.js";
import { prediction } from "../views/explanation.js";
import { aliasCall, aliasCard } from "./aliases.js";
import { modelTitle } from "./models.js";
import { regionsCard } from "./regions.js";

export async function modelPage(id) {
  const model = await get(v1`models/${id}`);
  const path = v1`models/${model.id}`;
  const row = rowControl(model.inputs, (await get(`${path}/example`)).rows[0]);
  const pickle = { path: `${path}/pickle`, saves: true };
  const [answer, curl] = [h("div.stack", hint("Fill in a row, and predict.")), curlCard()];
  // Asked for only on request, since some models have none to give, and some keys may not see it.
  let explain;

  const call = () => ({ method: "POST", path: `${path}/predict`, query: { explain }, body: { rows: [row.read()] } });
  const showCalls = () =>
    curl.show(call(), may("read") && pickle, may("write") && aliasCall("production", model.id));

  async function predict() {
    fill(answer, prediction(await ask(call())), !explain && button("Explain", startExplaining));
  }

  async function startExplaining() {
    fill(answer, prediction(await ask({ ...call(), query: { explain: true } }))).focus();
    explain = true;
    showCalls();
  }

  row.element.addEventListener("input", showCalls);
  showCalls();
  Object.assign(answer, { ariaLive: "polite", tabIndex: -1 });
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
