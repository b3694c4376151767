import { at, form, go, link, submit } from "../client/actions.js";
import { v1 } from "../client/api.js";
import { may } from "../client/caller.js";
import { curlCard } from "../client/curl.js";
import { listing } from "../client/listing.js";
import { card, h, heading, hint, labelled } from "../views/dom.js";
import { bytes, count, time, words } from "../views/format.js";
import { figure, text, word } from "../views/table.js";
import { aliasListing } from "./aliases.js";

export const modelTitle = (model) => `${words(model.learner.name)} for ${model.target}`;

const COLUMNS = [
  text("Model", (one) => link(at`models/${one.id}`, modelTitle(one))),
  word("Id", (one) => h("code", one.id)),
  figure("Classes", (one) => count(one.classes.length)),
  figure("Training rows", (one) => count(one.n_rows)),
  figure("Size", (one) => bytes(one.size_bytes)),
  figure("Made", (one) => time(one.created_at)),
];

export async function modelsPage() {
  if (!may("read")) return byName();
  const calls = [v1`models`, v1`aliases`].map((path) => ({ path, query: { limit: 20 } }));
  const [models, aliases] = await Promise.all([
    listing("Models", COLUMNS, calls[0]),
    aliasListing(calls[1]),
  ]);
  const none = hint("No models yet. Train one on ", link(at``, "a dataset"), ".");
  return [
    heading("Models"),
    aliases && card("Aliases", aliases),
    card("Stored models", models ?? none),
    curlCard(calls),
  ];
}

/** For a key that may predict, but not list. */
function byName() {
  const name = h("input", { required: true });
  const controls = h("div.controls", labelled("Model id or alias", name), submit("Open"));
  const open = form(() => go(at`models/${name.value.trim()}`), controls);
  return [heading("Models"), card("Open a model", open), curlCard({ path: v1`models/NAME` })];
}
