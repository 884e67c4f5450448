// A field's text, with marks that may overlap.
import { html } from "./dom.js";

/** Offsets count characters, as Python does, and not JavaScript's UTF-16 units. */
export function highlighted(text, spans) {
  const characters = Array.from(text);
  const kinds = characters.map(() => "");
  for (const { start, end, kind } of spans) {
    for (let place = start; place < end; place++) kinds[place] += ` ${kind}`;
  }
  const pieces = [];
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (kinds[end] === kinds[start]) continue;
    const piece = characters.slice(start, end).join("");
    pieces.push(kinds[start] ? html("mark", { class: kinds[start].trim() }, piece) : piece);
    start = end;
  }
  return pieces;
}
