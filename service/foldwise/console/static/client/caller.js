// Who is using the console. The service enforces roles; this only hides what would be refused.

import { get, v1 } from "./api.js";

const ROLES = ["predict", "read", "write"];

export let caller = null;

export async function identify() {
  caller ??= await get(v1`me`);
}

export function forgetCaller() {
  caller = null;
}

export const may = (role) => ROLES.indexOf(caller?.role) >= ROLES.indexOf(role);
