// Controls for the fields whose choices a schema cannot know: columns, classes, models.

import { shortened, time, words } from "../views/format.js";
import { asOptions, choiceControl, following, group } from "./controls.js";
import { severalControl, textControl, titled } from "./controls.js";

const MOST_CLASSES_AS_FIELDS = 6;

/** By the name of the field, for `objectControl`. `target` is the control of that column. */
export function pickers({ dataset, datasets, learners, models }, target) {
  const names = asOptions(dataset.columns.map((column) => column.name));
  const column = (about) => choiceControl(about, names);
  const columns = (about) => severalControl(about, names);
  const modelOptions = models.map((model) => [model.id, modelName(model)]);

  /** Where the profile does not list the classes, or they are many, the field takes text. */
  const withClasses = (build, otherwise) => (about) =>
    following(target, (name) => {
      const classes = classesOf(dataset.columns.find((one) => one.name === name));
      return classes ? build(about, classes) : otherwise(about);
    });
  const asJson = (about) => textControl({ ...about, placeholder: "As JSON" });

  return {
    ...Object.fromEntries(["id_column", "group_by", "order_by", "fold_by"].map((n) => [n, column])),
    ...Object.fromEntries(["features", "exclude", "keep_columns"].map((n) => [n, columns])),
    dataset_id: (about) => choiceControl(about, datasets.map((one) => [one.id, one.name])),
    model_id: (about) => choiceControl({ ...about, help: null }, modelOptions),
    models: (about) => severalControl({ ...about, help: "Two or more." }, modelOptions),
    learners: (about) => severalControl(about, learners.map(({ name }) => [{ name }, words(name)])),
    types: (about) => textControl({ ...about, placeholder: '{"column": "categorical"}' }),
    webhook: (about) => titled(about, group([
      ["url", textControl({ title: "URL" }, String)],
      ["secret", textControl({ title: "Secret", placeholder: "whsec_…" }, String)],
    ])),
    positive_label: withClasses(
      (about, classes) => choiceControl(about, asOptions(classes)),
      (about) => textControl(about, String),
    ),
    class_weight: withClasses(weights, (about) => textControl(about)),
    class_costs: withClasses((about, classes) => titled(about, perClass(classes)), asJson),
    cost_matrix: withClasses(costMatrix, asJson),
  };
}

const modelName = (model) =>
  `${words(model.learner.name)} for ${shortened(model.target)}, ${time(model.created_at)} (${model.id})`;

function classesOf(column) {
  if (!column || column.n_distinct > MOST_CLASSES_AS_FIELDS) return null;
  if (column.top_values) return column.top_values.map((one) => one.value);
  return column.n_distinct === 2 && column.min != null ? [column.min, column.max] : null;
}

function perClass(classes, title = String, placeholder = () => "1") {
  const field = (label) => textControl({ title: title(label), placeholder: placeholder(label) });
  return group(classes.map((label) => [label, field(label)]));
}

function weights(about, classes) {
  const options = [["balanced", "Balanced"], ["each", "For each class"]];
  const choice = choiceControl({ title: "Weights", placeholder: "Equal" }, options);
  const each = following(choice, (chosen) => perClass(chosen === "each" ? classes : []));
  const { element } = group([["choice", choice], ["each", each]]);
  const read = () => (choice.read() === "each" ? each.read() : choice.read());
  return titled(about, { element, read });
}

function costMatrix(about, classes) {
  const row = (actual) =>
    perClass(
      classes,
      (predicted) => `${actual} predicted as ${predicted}`,
      (predicted) => (predicted === actual ? "0" : "1"),
    );
  return titled(about, group(classes.map((actual) => [actual, row(actual)])));
}
