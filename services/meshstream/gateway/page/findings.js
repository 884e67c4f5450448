// One enriched citation: its text, its predicted indexing and the evidence for the chosen term.
import { announce, bar, byId, counted, empty, html, list, percent, show } from "./dom.js";
import { highlighted } from "./highlight.js";

const RELATED_SHOWN = 5;
let record = null;
let chosen = null;

export function showRecord(enriched, threshold) {
  record = enriched;
  chosen = null;
  const { unreadable, study_types: types, supplementary_concepts: concepts } = record;
  announce("unreadable", unreadable && `No MeSH was predicted. ${unreadable}`);
  byId("indexing").hidden = Boolean(unreadable);
  showTerms("study-types", types?.map(studyTypeRow), "None is likely.");
  showTerms("concepts", concepts?.map(conceptRow), "None is likely.");
  byId("other-terms").hidden = Boolean(unreadable) || !(types || concepts);
  show("mentions", list("facts", mentionRows(), "None is mentioned."));
  show("related", list("facts", record.related.slice(0, RELATED_SHOWN).map(relatedRow), "None."));
  showHeadings(threshold);
}

/** As in the API, a threshold cuts only headings, which take their stars and subheadings along. */
export function showHeadings(threshold) {
  const shown = record.headings.filter((heading) => heading.score >= threshold);
  const majors = shown.filter((heading) => heading.major);
  const others = shown.filter((heading) => !heading.major && !heading.check_tag);
  const tags = shown.filter((heading) => !heading.major && heading.check_tag);
  const none = shown.length < record.headings.length ? "None at this confidence." : "None.";
  const subjects = counted(majors.length + others.length, "heading");
  show("count", `${subjects} and ${counted(tags.length, "check tag")}`);
  showTerms("majors", majors.length ? majors.map(headingRow) : null);
  byId("others-caption").hidden = !majors.length;
  showTerms("headings", others.map(headingRow), none);
  showTerms("check-tags", tags.map(headingRow), none);
  const isCut = record.headings.includes(chosen) && !shown.includes(chosen);
  choose(isCut ? null : chosen);
}

/** With no list of rows at all, as from a model that does not predict them, the section goes. */
function showTerms(id, rows, whenEmpty) {
  byId(id).parentElement.hidden = !rows;
  byId(id).replaceChildren(rows ? list("", rows, whenEmpty) : "");
}

function headingRow(heading) {
  const { name, score, major, major_score: majorScore, qualifiers = [] } = heading;
  const subheadings = qualifiers.map((each) => html("span", { class: "sub" }, `/${each.name}`));
  const parts = [...(major ? [{ name: "major", score: majorScore }] : []), ...qualifiers];
  const scores = parts.map((part) => `${part.name} ${percent(part.score)}`).join(" · ");
  return choosable(heading, "term heading", [
    ...scored(score, major && "*", name, subheadings),
    scores && html("small", {}, scores),
  ]);
}

const conceptRow = (concept) => choosable(concept, "term", scored(concept.score, concept.name));

const studyTypeRow = ({ ui, name, score }) =>
  html("li", { class: "term", "data-ui": ui }, scored(score, name));

function scored(score, ...name) {
  return [html("span", {}, ...name), bar(score), html("span", { class: "number" }, percent(score))];
}

function choosable(term, kind, content) {
  const button = html("button", { class: kind, "data-ui": term.ui }, content);
  button.addEventListener("click", () => {
    choose(term === chosen ? null : term);
    // In a narrow window, the evidence is above the list and out of sight.
    if (chosen) byId("evidence").scrollIntoView({ block: "nearest" });
  });
  return html("li", {}, button);
}

function choose(term) {
  chosen = term;
  for (const button of document.querySelectorAll("button.term")) {
    button.ariaPressed = String(button.dataset.ui === term?.ui);
  }
  show(
    "text",
    record.title && html("h2", {}, marked("title")),
    record.abstract ? html("p", {}, marked("abstract")) : empty("No abstract, so less is found."),
  );
  show("evidence", term ? evidence(term) : empty("Choose a heading to see its evidence."));
  byId("evidence").hidden = Boolean(record.unreadable);
}

function marked(field) {
  const { matches = [], word_spans: words = [] } = chosen?.evidence ?? {};
  const spans = [
    ...record.malignancies.map((each) => ({
      ...each,
      kind: each.negated ? "mention negated" : "mention",
    })),
    ...matches.map((each) => ({ ...each, kind: "match" })),
    ...words.map((each) => ({ ...each, kind: "word" })),
  ].filter((span) => span.field === field);
  return highlighted(record[field], spans);
}

/** A supplementary concept has only its matches. */
function evidence({ name, ui, evidence: { matches, neighbors, words } }) {
  const fact = (term, said) => [html("dt", {}, term), html("dd", {}, said)];
  const some = (kind, items) => (items.length ? html("p", { class: kind }, items) : "None");
  const chip = (word) => html("span", { class: "chip" }, word);
  const links = neighbors?.map((id) => pubmedLink(id));
  return [
    html("h3", {}, `Why ${name}?`, meshLink(ui)),
    html(
      "dl",
      {},
      fact("Named in the text", matches.length ? counted(matches.length, "time") : "No"),
      words && fact("Words that point to it", some("chips", words.map(chip))),
      links && fact("Similar citations with it", some("links", links)),
    ),
  ];
}

function mentionRows() {
  const distinct = new Map();
  for (const mention of record.malignancies) {
    const key = `${mention.negated} ${mention.text.toLowerCase()}`;
    if (!distinct.has(key)) distinct.set(key, mention);
  }
  return [...distinct.values()].map(({ text, behavior, negated, mesh_uis: uis }) => {
    const qualities = [behavior !== "unspecified" && behavior, negated && "negated"];
    const kind = behavior === "malignant" && !negated ? "chip tumor" : "chip plain";
    const said = qualities.filter(Boolean).join(", ");
    const links = html("span", { class: "number links" }, uis.map(meshLink));
    const chip = said && html("span", { class: kind }, said);
    return html("li", {}, html("span", {}, text, " ", chip), links);
  });
}

function relatedRow({ pmid, score }) {
  const similarity = html("span", { class: "number" }, `similarity ${score.toFixed(2)}`);
  return html("li", {}, pubmedLink(pmid, "PMID "), similarity);
}

const link = (href, text) => html("a", { href, target: "_blank", rel: "noreferrer" }, text);

function meshLink(ui) {
  return link(`https://meshb.nlm.nih.gov/record/ui?${new URLSearchParams({ ui })}`, ui);
}

function pubmedLink(id, label = "") {
  if (!/^\d+$/.test(id)) return html("span", {}, id);
  return link(`https://pubmed.ncbi.nlm.nih.gov/${id}/`, label + id);
}
