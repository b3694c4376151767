// A call as a command for a POSIX shell.

import { card, fill, h } from "../views/dom.js";
import { address, key, mediaType } from "./api.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function command(call) {
  const { method, body, file, saves } = call;
  const first = ["curl", method && `-X ${method}`, saves && "-OJ", quoted(address(call))];
  const lines = [
    first.filter(Boolean).join(" "),
    key.get() && '-H "Authorization: Bearer $FOLDWISE_API_KEY"',
    mediaType(call) && `-H 'Content-Type: ${mediaType(call)}'`,
    body && `-d ${quoted(JSON.stringify(body))}`,
    file && `--data-binary ${quoted(`@./${file.name}`)}`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

/** A card with the calls behind a page. Its `show` replaces them. */
export function curlCard(...calls) {
  const commands = h("pre.curl", { tabindex: 0 });
  const copy = h("button", { type: "button" }, "Copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(commands.textContent);
    fill(copy, "Copied");
  };
  // Browsers offer the clipboard only on localhost and over HTTPS.
  const element = card("With curl", commands, navigator.clipboard && h("div", copy));
  element.show = (...shown) => {
    fill(commands, shown.flat().filter(Boolean).map(command).join("\n"));
    fill(copy, "Copy");
  };
  element.show(...calls);
  return element;
}
