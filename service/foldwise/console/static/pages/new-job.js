import { at, form, go, link, submit } from "../client/actions.js";
import { ask, get, items, v1 } from "../client/api.js";
import { curlCard } from "../client/curl.js";
import { jobControl, TASKS } from "../forms/job.js";
import { learnerChoice } from "../forms/learner.js";
import { loadOpenapi } from "../forms/schema.js";
import { fill, h, heading } from "../views/dom.js";
import { counted } from "../views/format.js";

const MOST_CLASSES_SUGGESTED = 50;

export async function newJobPage(id) {
  const [dataset, learners, models, datasets] = await Promise.all([
    get(v1`datasets/${id}`),
    items(v1`learners`),
    items(v1`models`, { limit: 50 }),
    items(v1`datasets`, { limit: 50 }),
    loadOpenapi(),
  ]);
  const last = dataset.columns.at(-1);
  const target = last.n_distinct <= MOST_CLASSES_SUGGESTED ? last.name : undefined;
  const choices = { dataset, learners, models, datasets, target, learner: learnerChoice(learners) };
  const [place, curl] = [h("div"), curlCard()];
  let control;

  function choose(task) {
    control = jobControl(task, choices);
    fill(place, control.element);
  }

  const call = () => ({ method: "POST", path: v1`jobs`, body: control.read() });
  const start = async () => go(at`jobs/${(await ask(call())).id}`);
  const tab = (task, index) => {
    const radio = { type: "radio", name: "task", checked: !index, onchange: () => choose(task) };
    return h("label", h("input", radio), task.name);
  };
  const tabs = h("div.tabs", { role: "radiogroup", "aria-label": "Task" }, TASKS.map(tab));
  const whole = form(start, tabs, place, submit("Start"));
  for (const event of ["input", "change"]) whole.addEventListener(event, () => curl.show(call()));
  choose(TASKS[0]);
  curl.show(call());

  const source = [link(at`datasets/${id}`, dataset.name), ` · ${counted(dataset.n_rows, "row")}`];
  return [heading("New job", source), h("div.card", whole), curl];
}
