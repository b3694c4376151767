import { form, refresh, submit } from "../client/actions.js";
import { key } from "../client/api.js";
import { h, hint, labelled } from "../views/dom.js";
import { failure } from "../views/notices.js";

export function keyPage(wasRefused) {
  // A header can carry nothing else.
  const input = h("input", { type: "password", required: true, pattern: "\\s*[ -~]+\\s*" });

  function use() {
    key.set(input.value.trim());
    refresh();
  }

  return h(
    "div.card.narrow",
    h("h1", "This service needs a key"),
    wasRefused && failure({ detail: "That key was not accepted." }),
    form(use, labelled("API key", input), submit("Continue")),
    hint("It is kept in this tab only. Whoever runs the service makes one with ", h("code", "foldwise keys create"), "."),
  );
}
