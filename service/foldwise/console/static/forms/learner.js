// Choosing a learner, and its params or a grid of them.

import { h, hint } from "../views/dom.js";
import { setting, words } from "../views/format.js";
import { prose } from "../views/notices.js";
import { choiceControl, following, group, textControl } from "./controls.js";
import { describe, listOf, objectControl } from "./schema.js";

export function learnerChoice(learners) {
  const value = learners.find((one) => one.name === "decision_tree");
  const options = learners.map((one) => [one, words(one.name)]);
  return choiceControl({ title: "Learner", required: true, value }, options);
}

/** Reads as the request's `learner`. */
export function learnerControl(choice, hasGrid) {
  return following(choice, (learner) => {
    const { element, read } = (hasGrid ? gridControl : paramsControl)(learner);
    return {
      element: h("div.stack", hint(prose(learner.description)), element),
      read: () => ({ name: learner.name, ...read() }),
    };
  });
}

function paramsControl({ params: schema }) {
  const { element, read } = objectControl({ properties: {}, ...schema });
  const details = h("details", h("summary", "Params"), element);
  return { element: element.children.length > 0 && details, read: () => ({ params: read() }) };
}

/** Each param takes a list. One value sets it, and several are tried. */
function gridControl({ params: schema, default_grid: grid }) {
  const members = Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const value = grid[name]?.map(setting).join(", ");
    return [name, textControl({ ...describe(name, property), value }, listOf)];
  });
  const [first, others] = [true, false].map((isInGrid) =>
    group(members.filter(([name]) => name in grid === isInGrid)),
  );

  function read() {
    const lists = Object.entries({ ...first.read(), ...others.read() });
    const single = lists.filter(([, list]) => list.length === 1);
    const several = lists.filter(([, list]) => list.length > 1);
    return {
      params: Object.fromEntries(single.map(([name, list]) => [name, list[0]])),
      grid: Object.fromEntries(several),
    };
  }

  const note = hint("Give the values to try with commas between. Every combination is tried.");
  const more = h("details", h("summary", "Other params"), others.element);
  return { element: [note, first.element, more], read };
}
