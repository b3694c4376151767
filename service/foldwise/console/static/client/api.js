// Calls to the service. A call is `{method, path, query, body, file}`, which `curl.js` shows too.

import { h } from "../views/dom.js";
import { parseJson } from "../views/format.js";

const KEY = "foldwise-key";

/** Kept for this tab only, and only ever sent as a header. */
export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

/** A problem that the service answered, or failing to reach it. */
export class Refusal extends Error {
  constructor({ status, code, detail }) {
    super(detail);
    Object.assign(this, { status, code, detail });
  }
}

/** A tag for paths: v1`jobs/${id}` keeps any id within its segment. */
export function v1(parts, ...ids) {
  return `v1/${String.raw(parts, ...ids.map(encodeURIComponent))}`;
}

/** Relative to the page, so that the service can stand under a proxy's prefix. */
export function address({ path, query = {} }) {
  const url = new URL(path, document.baseURI);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) url.searchParams.append(name, value);
  }
  return url.href;
}

export function mediaType({ body, file }) {
  return (body && "application/json") ?? (file && "application/octet-stream");
}

export async function send(call, signal) {
  const headers = new Headers(key.get() ? { Authorization: `Bearer ${key.get()}` } : {});
  if (mediaType(call)) headers.set("Content-Type", mediaType(call));
  const body = call.file ?? JSON.stringify(call.body);
  const options = { method: call.method, headers, body, signal };
  const response = await fetch(address(call), options).catch(() => {
    throw new Refusal({ code: "no_answer", detail: "Check that the service is running." });
  });
  if (response.ok) return response;
  const { status } = response;
  const plain = { status, code: "refused", detail: `The answer was HTTP ${status}.` };
  const refusal = new Refusal({ ...plain, ...(await response.json().catch(() => plain)) });
  if (status === 401) dispatchEvent(new CustomEvent("keyneeded", { detail: refusal }));
  throw refusal;
}

export async function ask(call, signal) {
  const text = await (await send(call, signal)).text();
  return text ? parseJson(text) : null;
}

/** For `catch`: these statuses give `fallback`, and any other failure stands. */
export const excusing = (statuses, fallback) => (error) => {
  if (!statuses.includes(error.status)) throw error;
  return fallback;
};

export const get = (path, query) => ask({ path, query });
export const items = async (path, query) => (await get(path, { limit: 1000, ...query })).items;

/** A link could not send the key, so the file is fetched and then handed over. */
export async function download(call) {
  const response = await send(call);
  const name = response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1];
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
