// Buttons and forms that call the service, and show its refusal beside themselves.

import { h } from "../views/dom.js";
import { failure } from "../views/notices.js";
import { ask, download } from "./api.js";

/** A tag for the console's own addresses: at`jobs/${id}`. */
export const at = (parts, ...ids) => `#/${String.raw(parts, ...ids.map(encodeURIComponent))}`;
export const link = (href, ...text) => h("a", { href }, text);
export const go = (href) => location.assign(href);
export const refresh = () => dispatchEvent(new Event("refresh"));

/** Runs `work`, once at a time. `source` is not disabled meanwhile, as it would lose the focus. */
export async function attempt(source, work) {
  if (source.ariaBusy === "true") return;
  source.ariaBusy = "true";
  source.refusal?.remove();
  try {
    await work();
  } catch (error) {
    source.refusal = failure(error);
    (source.closest(".heading, .actions:not(.heading *), .scrolls") ?? source).after(source.refusal);
    source.refusal.scrollIntoView({ block: "nearest" });
  } finally {
    source.ariaBusy = null;
  }
}

export function button(text, work, selector = "button") {
  const element = h(selector, { type: "button", onclick: () => attempt(element, work) }, text);
  return element;
}

export function form(work, ...content) {
  const element = h("form.stack", content);
  element.onsubmit = (event) => {
    event.preventDefault();
    attempt(element, work);
  };
  return element;
}

export const submit = (text) => h("button.primary", text);
export const downloadButton = (text, call) => button(text, () => download(call));

export function deleteButton(question, path, afterwards) {
  async function remove() {
    if (!confirm(question)) return;
    await ask({ method: "DELETE", path });
    afterwards();
  }
  return button("Delete", remove, "button.danger");
}
