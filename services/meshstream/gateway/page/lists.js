// The latest citations, the dead letters and the rankings.
import { atMost, bar, html, list, moment, show, unknown, whole } from "./dom.js";

const RANKS_SHOWN = 7;

const orUnknown = ({ known, age }, whenEmpty) => (known ? whenEmpty : unknown(age));

export function showLatest(view) {
  const feed = view.broker ? "meshstream feed FILE" : "POST /v1/annotate";
  const hint = `None since the gateway started. Send some with ${feed}.`;
  show("latest", list("feed", view.latest.map(citation), orUnknown(view, hint)));
}

function citation({ id, title, unreadable, ...found }) {
  const chips = (kind, names) => names.map((name) => html("span", { class: kind }, name));
  return html(
    "li",
    {},
    html("p", { class: "title", title: `${id}: ${title}` }, title || id),
    unreadable && html("p", { class: "muted" }, `No MeSH was predicted. ${unreadable}`),
    html(
      "p",
      { class: "chips" },
      chips("chip", [...found.indexing, ...found.supplementary_concepts]),
      chips("chip plain", found.study_types),
      chips("chip tumor", found.malignancies),
    ),
  );
}

export function showLetters(view) {
  const { dead_letters: letters, dead_letter_count: count } = view;
  const total = atMost(count, view.dead_letter_count_is_exact);
  const part = count > letters.length && letters.length ? `The last ${letters.length} of ` : "";
  show("letter-count", count ? `${part}${total} that stages set aside` : "");
  const whenEmpty = count ? "List them with meshstream dead-letters list." : "None.";
  show("letters", list("feed", letters.map(letter), orUnknown(view, whenEmpty)));
}

function letter({ time, stage, id, cause, letter: place, partition, offset, excerpt }) {
  const input = offset !== null && `input partition ${partition}, offset ${offset}`;
  const facts = [stage, id ?? "no id", input, `letter ${place}`, moment(time)];
  return html(
    "li",
    {},
    html("p", {}, cause),
    excerpt && html("code", { class: "excerpt", title: excerpt }, excerpt),
    html("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
  );
}

export function showRankings(view, standing) {
  const whenEmpty = orUnknown(view, "None yet.");
  show("top-headings", ranking(standing?.headings ?? [], whenEmpty));
  show("top-mentions", ranking(standing?.malignancies ?? [], whenEmpty));
}

function ranking(frequent, whenEmpty) {
  const items = frequent.slice(0, RANKS_SHOWN).map(({ name, citations }) =>
    html(
      "li",
      {},
      html("span", {}, name),
      html("span", { class: "number" }, whole(citations)),
      bar(citations / frequent[0].citations),
    ),
  );
  return list("ranking", items, whenEmpty);
}
