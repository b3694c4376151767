// Controls made from JSON Schemas, so that a new field or learner needs no change here.

import { get } from "../client/api.js";
import { setting, words } from "../views/format.js";
import { prose } from "../views/notices.js";
import * as controls from "./controls.js";

const YES_OR_NO = [[true, "Yes"], [false, "No"]];

/** The service's OpenAPI document, once `loadOpenapi` has run. */
export let openapi;

export async function loadOpenapi() {
  openapi ??= await get("openapi.json");
}

/** The forms that a value can take, with references followed and without null. */
function variants(schema) {
  if (schema.$ref) return variants(openapi.components.schemas[schema.$ref.split("/").pop()] ?? {});
  const members = schema.anyOf ?? schema.oneOf;
  return members ? members.flatMap(variants) : schema.type === "null" ? [] : [schema];
}

export function describe(name, schema, required = false) {
  const fallback = schema.default;
  const isPlain = fallback != null && typeof fallback !== "object";
  const shown = YES_OR_NO.find(([value]) => value === fallback)?.[1] ?? setting(fallback);
  return {
    title: words(name),
    help: schema.description && prose(schema.description),
    placeholder: isPlain ? shown : undefined,
    required,
  };
}

/** For some properties of an object. `special` maps a name to a better maker of its control. */
export function objectControl(schema, special = {}, names = Object.keys(schema.properties)) {
  const member = (name) => {
    const property = schema.properties[name];
    const about = describe(name, property, schema.required?.includes(name));
    return [name, special[name]?.(about) ?? control(about, property, special)];
  };
  return controls.group(names.map(member));
}

function control(about, schema, special) {
  const forms = variants(schema);
  if (forms.every((form) => form.properties?.method)) return methodControl(about, schema, special);
  if (forms[0].properties) {
    // A part that may be left out whole cannot insist on its fields.
    return controls.titled(about, objectControl({ ...forms[0], required: [] }, special));
  }
  if (forms.every((form) => form.enum || form.const || form.type === "boolean")) {
    const options = (form) =>
      form.type === "boolean" ? YES_OR_NO : controls.asOptions(form.enum ?? [form.const]);
    return controls.choiceControl(about, forms.flatMap(options));
  }
  if (forms.every((form) => form.type === "array")) {
    const parse = forms[0].items.type === "string" ? splitAtCommas : listOf;
    return controls.textControl({ ...about, placeholder: "With commas between" }, parse);
  }
  if (forms.every((form) => form.type === "object")) about = { ...about, placeholder: "As JSON" };
  const isText = forms.some((form) => form.type === "string" && !form.enum && !form.const);
  return controls.textControl(about, isText ? String : controls.loosely);
}

const splitAtCommas = (text) => text.split(",").map((part) => part.trim());

export function listOf(text) {
  const list = controls.loosely(`[${text}]`);
  return Array.isArray(list) ? list : splitAtCommas(text).map(controls.loosely);
}

/** A choice of `method`, and the fields of the chosen one. */
function methodControl(about, schema, special) {
  const forms = variants(schema);
  const methodOf = (form) => form.properties.method.const;
  const value = about.required ? forms[0] : undefined;
  const placeholder = schema.default ? "Default" : "None";
  const options = forms.map((form) => [form, words(methodOf(form))]);
  const title = `${about.title} method`;
  const choice = controls.choiceControl({ title, required: about.required, value, placeholder }, options);
  const fields = controls.following(choice, (form) => {
    if (!form) return controls.group([]);
    const names = Object.keys(form.properties).filter((name) => name !== "method");
    return controls.titled({ help: prose(form.description) }, objectControl(form, special, names));
  });
  const read = () => choice.read() && { method: methodOf(choice.read()), ...fields.read() };
  const both = controls.group([["method", choice], ["fields", fields]]);
  return controls.titled(about, { element: both.element, read });
}
