// What tuning and selection chose inside the folds.

import { bars } from "./bars.js";
import { badge, card, hint, pair } from "./dom.js";
import { count, percent, score, settings } from "./format.js";
import { figure, table, text } from "./table.js";

export function choices({ tuning, selection }) {
  if (!tuning && !selection) return null;
  return pair(tuning && tuningCard(tuning), selection && selectionCard(selection));
}

function tuningCard({ params, candidates }) {
  const varied = varying(candidates);
  const isFinal = (one) => settings(one.params, varied) === settings(params, varied);
  const columns = [
    text("Params", (one) => [settings(one.params, varied), " ", isFinal(one) && badge("final")]),
    figure("Inner score", (one) => (one.error ? one.error.code : score(one.score))),
    figure("Folds", (one) => count(one.n_chosen)),
  ];
  const ranked = candidates.toSorted((a, b) => isFinal(b) - isFinal(a) || b.n_chosen - a.n_chosen);
  const note = hint("How many folds chose each. The test score includes the cost of choosing.");
  return card("Tuning", table("Tuning", columns, ranked, 10), note);
}

function selectionCard(columns) {
  const entries = columns.map((one) => [one.column, one.frequency]);
  return card("Selected columns", bars("Column", "Share of folds", entries, percent));
}

/** The params in which some candidates differ. */
export function varying(candidates) {
  const differs = (name) => new Set(candidates.map((one) => settings(one.params, [name]))).size > 1;
  return Object.keys(candidates[0].params).filter(differs);
}
