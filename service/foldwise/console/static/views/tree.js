import { disclosure, h, meter } from "./dom.js";
import { counted, percent } from "./format.js";
import { colour } from "./plot.js";
import { scrolling } from "./table.js";

const NODES_OPEN_AT_FIRST = 24;

export function verdict({ label, support, confidence }, classes) {
  const evidence = `${percent(confidence)} of ${counted(support, "row")}`;
  const style = { "--tone": colour(classes.indexOf(label)) };
  return h("span.verdict", { style }, h("strong", String(label)), meter(confidence), h("small", evidence));
}

/** Branches open on demand, so a tree of any size costs only what is looked at. */
export function tree(nodes, classes) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const depths = nodes.map((node) => node.depth).sort((a, b) => a - b);
  const closedFrom = (depths[NODES_OPEN_AT_FIRST] ?? Infinity) - 1;

  function branch(node) {
    const line = [h("span.test", node.condition?.text ?? "All rows"), " ", verdict(node, classes)];
    const children = node.children.map((id) => byId.get(id)).filter(Boolean);
    if (!children.length) return h("div.leaf", line, node.children.length > 0 && " …");
    return disclosure(line, () => children.map(branch), node.depth < closedFrom);
  }

  return scrolling("Tree", h("div.tree", branch(nodes[0])));
}
