import { badge, h } from "./dom.js";
import { words } from "./format.js";

/** The API puts names of fields in backticks. */
export function prose(detail) {
  const parts = detail.split(/(?<![^\s(])`([^`\n]+)`(?![^\s.,;:)])/);
  return parts.map((part, place) => (place % 2 ? h("code", part) : part));
}

/** Findings, or the warnings of a dataset or a prediction. */
export function notices(items) {
  const item = ({ code, detail, severity = "warning" }) =>
    h("li", badge(severity), h("p", h("strong", `${words(code)}. `), prose(detail)));
  return items.length > 0 && h("ul.notices", items.map(item));
}

export function failure({ code, detail, message }) {
  const title = typeof code === "string" && h("strong", `${words(code)}. `);
  return h("p.failure", { role: "alert" }, title, prose(detail ?? message));
}
