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

/** Where the classifier's words and pairs stand. It gives them in lower case and singular. */
export function wordSpans(text, phrases) {
  const words = wordsOf(text);
  const spans = [];
  for (const forms of phrases.map((phrase) => phrase.split(" "))) {
    words.forEach(({ start }, first) => {
      if (forms.every((form, step) => spells(words[first + step]?.word ?? "", form))) {
        spans.push({ start, end: words[first + forms.length - 1].end, kind: "word" });
      }
    });
  }
  return spans;
}

function wordsOf(text) {
  const words = [];
  let end = 0;
  for (const [, gap, word] of `${text} x`.matchAll(/([^\p{L}\p{N}]*)([\p{L}\p{N}]+)/gu)) {
    const start = end + Array.from(gap).length;
    end = start + Array.from(word).length;
    words.push({ word: word.toLowerCase(), start, end });
  }
  // The added last word keeps the search from going over trailing punctuation again and again.
  return words.slice(0, -1);
}

function spells(word, form) {
  return [form, `${form}s`, `${form}es`, form.replace(/y$/, "ies")].includes(word);
}
