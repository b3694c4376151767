import { fill, h } from "../views/dom.js";
import { table } from "../views/table.js";
import { button } from "./actions.js";
import { ask } from "./api.js";

/** A list of the API's as a table, a page at a time. Null if the list is empty. */
export async function listing(name, columns, call) {
  const element = h("div");
  const cursors = [undefined];

  async function load() {
    const page = await ask({ ...call, query: { ...call.query, cursor: cursors.at(-1) } });
    const turn = (text, move) =>
      button(text, async () => {
        move();
        await load();
        element.querySelector(".scrolls").focus();
      });
    const turns = [
      cursors.length > 1 && turn("Previous", () => cursors.pop()),
      page.next_cursor && turn("Next", () => cursors.push(page.next_cursor)),
    ].filter(Boolean);
    element.items = page.items;
    const shown = table(name, columns, page.items, Infinity);
    fill(element, shown, turns.length > 0 && h("div.actions.turns", turns));
  }

  await load();
  element.reload = load;
  return element.items.length ? element : null;
}
