// The fields of a job request, for each thing that a user may want to do.

import { h, hint } from "../views/dom.js";
import { asOptions, choiceControl } from "./controls.js";
import { learnerControl } from "./learner.js";
import { pickers } from "./pickers.js";
import { objectControl, openapi } from "./schema.js";

/** `shape` is the request's schema. Fields not in `first` go under "More options". */
export const TASKS = [
  { name: "Train", shape: "TrainJob", learner: "params", note: "Score one learner, and keep its model." },
  { name: "Tune", shape: "TrainJob", learner: "grid", note: "Choose params inside each fold, for an honest score, and keep the model." },
  { name: "Sweep", shape: "SweepJob", learner: "grid", note: "Score every point of a grid, to see what its params do." },
  { name: "Learning curve", shape: "SweepJob", learner: "params", first: ["train_fractions"], note: "Score shares of the rows, such as 0.1, 0.3, 0.5, 0.9, to see if more would help." },
  { name: "Compare", shape: "CompareJob", first: ["learners"], note: "Rank several learners on the same folds." },
  { name: "Cluster", shape: "ClusterJob", first: ["clusters", "kernel"], note: "Group similar rows." },
  { name: "Project", shape: "ProjectJob", first: ["projection"], note: "Give each row a few coordinates, and plot them." },
  { name: "Predict", shape: "PredictJob", first: ["model_id"], note: "Apply a stored model to every row." },
  { name: "Compare models", shape: "CompareModelsJob", first: ["models"], note: "Rank stored models on rows that none of them has seen." },
];

const SET_ELSEWHERE = ["kind", "dataset_id", "target", "learner", "train_fractions"];
const SECTIONS = {
  Evaluation: ["metric", "positive_label", "evaluation", "tuning"],
  Columns: ["id_column", "types", "features", "exclude", "keep_columns", "selection", "projection"],
  "Weights and costs": ["threshold", "calibration", "class_weight", "class_costs", "cost_matrix"],
};

/** `choices` are the dataset and the lists to pick from, with the learner and the target so far. */
export function jobControl(task, choices) {
  const schema = openapi.components.schemas[task.shape];
  const required = schema.required.includes("target");
  const usesModels = task.first?.[0].startsWith("model");
  const about = {
    title: "Target",
    required,
    value: usesModels ? undefined : choices.target,
    placeholder: required ? undefined : usesModels ? "The model's" : "None",
  };
  const target = choiceControl(about, asOptions(choices.dataset.columns.map((one) => one.name)));
  target.element.addEventListener("change", () => (choices.target = target.read()));

  const special = pickers(choices, target);
  const learner = task.learner && learnerControl(choices.learner, task.learner === "grid");
  const first = objectControl(schema, special, task.first ?? []);
  const sections = sectionsOf(schema, task).map(([title, names]) => ({
    title,
    ...objectControl(schema, special, names),
  }));
  const section = ({ title, element }) => h("details", h("summary", title), element);
  first.element.prepend(target.element, ...(learner ? [choices.learner.element] : []));

  const read = () => ({
    kind: schema.properties.kind.const,
    dataset_id: choices.dataset.id,
    target: target.read(),
    learner: learner?.read(),
    ...Object.assign({}, ...[first, ...sections].map((part) => part.read())),
  });
  const more = h("details.more-options", h("summary", "More options"), sections.map(section));
  return { element: h("div.stack", hint(task.note), first.element, learner?.element, more), read };
}

function sectionsOf(schema, task) {
  const taken = [...SET_ELSEWHERE, ...(task.first ?? [])];
  const names = Object.keys(schema.properties).filter((name) => !taken.includes(name));
  const placed = Object.values(SECTIONS).flat();
  const all = { ...SECTIONS, Other: names.filter((name) => !placed.includes(name)) };
  return Object.entries(all)
    .map(([title, members]) => [title, members.filter((name) => names.includes(name))])
    .filter(([, members]) => members.length);
}
