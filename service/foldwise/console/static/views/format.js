// Numbers, times and the API's names, as a reader wants them.

const NOTHING = "–";
const NAMES = new Map(
  Object.entries({
    roc_auc: "ROC AUC",
    f1: "F1",
    f1_macro: "F1, macro",
    f1_weighted: "F1, weighted",
    mcc: "MCC",
    svm: "SVM",
    knn: "Nearest neighbours",
    gmm: "Gaussian mixture",
    naive_bayes: "Naive Bayes",
    kfold: "K-fold",
    kernel_pca: "Kernel PCA",
    memory_limit_mb: "Memory limit, MB",
    dataset_id: "Dataset",
    model_id: "Model",
    point632: ".632",
    point632_plus: ".632+",
  }),
);

const orNothing = (format) => (value) => (value == null ? NOTHING : format(value));

/** One of the API's own names, never a user's. */
export function words(name) {
  const plain = name.replace(/^n_/, "number of ").replaceAll("_", " ");
  return NAMES.get(name) ?? (name.length === 1 ? name : plain[0].toUpperCase() + plain.slice(1));
}

export const count = orNothing((value) => value.toLocaleString("en"));
export const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;
export const score = orNothing((value) => value.toFixed(3));
export const percent = orNothing((value) => `${(100 * value).toFixed(1)}%`);
export const interval = orNothing((ends) => ends.map(score).join(" to "));
export const cell = orNothing(String);

export const number = orNothing((value) => {
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e15)) return value.toExponential(2);
  const digits = size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en", digits);
});

export const time = orNothing((value) =>
  new Date(value).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" }),
);

export const seconds = orNothing((value) => {
  if (value < 0.9995) return `${Number((1000 * value).toPrecision(value < 0.1 ? 2 : 3))} ms`;
  if (value < 120) return `${value.toFixed(value < 10 ? 1 : 0)} s`;
  return value < 7200 ? `${Math.round(value / 60)} min` : `${(value / 3600).toFixed(1)} h`;
});

export const bytes = orNothing((value) =>
  value < 1e6 ? `${(value / 1e3).toFixed(1)} kB` : `${(value / 1e6).toFixed(1)} MB`,
);

export const setting = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export function settings(params, names = Object.keys(params)) {
  return names.map((name) => `${name} = ${setting(params[name])}`).join(", ");
}

export function shortened(value, most = 24) {
  const letters = [...String(value)];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : String(value);
}

export function featureName({ column, part, of, category }) {
  const name = part ? `${part} of ${column}` : column;
  if (of === "category") return `${name} = ${category}`;
  return of === "missing" ? `${name} is missing` : name;
}

export const conjunction = (conditions) =>
  conditions.map((condition) => condition.text).join(" and ") || "otherwise";

/** Whole numbers beyond 2⁵³, such as long ids, keep their digits by becoming text. */
export function parseJson(source) {
  if (!/[:,[]-?\d{16,}[,\]}]/.test(source)) return JSON.parse(source);
  return JSON.parse(source, (_, value, context) =>
    /^-?\d+$/.test(context?.source) && !Number.isSafeInteger(value) ? context.source : value,
  );
}
