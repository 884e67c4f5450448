// One enriched citation: its text, its headings and the evidence for the chosen one.
import { bar, byId, counted, empty, html, list, percent, show } from "./dom.js";
import { highlighted, wordSpans } from "./highlight.js";

const RELATED_SHOWN = 5;
let record = null;
let chosen = null;

export function showRecord(enriched, threshold) {
  record = enriched;
  chosen = null;
  show("mentions", list("facts", mentionRows(), "None is mentioned."));
  show("related", list("facts", record.related.slice(0, RELATED_SHOWN).map(relatedRow), "None."));
  showHeadings(threshold);
}

export function showHeadings(threshold) {
  const shown = record.headings.filter((heading) => heading.score >= threshold);
  const subjects = shown.filter((heading) => !heading.check_tag);
  const tags = shown.filter((heading) => heading.check_tag);
  const none = shown.length < record.headings.length ? "None at this confidence." : "None.";
  show("count", `${counted(subjects.length, "heading")} and ${counted(tags.length, "check tag")}`);
  byId("headings").replaceChildren(list("", subjects.map(headingRow), none));
  byId("check-tags").replaceChildren(list("", tags.map(headingRow), none));
  choose(shown.includes(chosen) ? chosen : null);
}

function headingRow(heading) {
  const button = html(
    "button",
    { class: "heading", "data-ui": heading.ui },
    html("span", {}, heading.name),
    bar(heading.score),
    html("span", { class: "number" }, percent(heading.score)),
  );
  button.addEventListener("click", () => {
    choose(heading === chosen ? null : heading);
    // In a narrow window, the evidence is above the list and out of sight.
    if (chosen) byId("evidence").scrollIntoView({ block: "nearest" });
  });
  return html("li", {}, button);
}

function choose(heading) {
  chosen = heading;
  for (const button of document.querySelectorAll("button.heading")) {
    button.ariaPressed = String(button.dataset.ui === heading?.ui);
  }
  show(
    "text",
    record.title && html("h2", {}, marked("title")),
    record.abstract ? html("p", {}, marked("abstract")) : empty("No abstract, so less is found."),
  );
  show("evidence", heading ? evidence(heading) : empty("Choose a heading to see its evidence."));
}

function marked(field) {
  const { matches = [], words = [] } = chosen?.evidence ?? {};
  const spans = [
    ...record.malignancies.map((each) => ({
      ...each,
      kind: each.negated ? "mention negated" : "mention",
    })),
    ...matches.map((each) => ({ ...each, kind: "match" })),
  ].filter((span) => span.field === field);
  return highlighted(record[field], [...spans, ...wordSpans(record[field], words)]);
}

function evidence({ name, ui, evidence: { matches, neighbors, words = [] } }) {
  const fact = (term, ...said) => [html("dt", {}, term), html("dd", {}, ...said)];
  const chips = words.map((word) => html("span", { class: "chip" }, word));
  const links = neighbors.map((id) => pubmedLink(id));
  return [
    html("h3", {}, `Why ${name}?`, meshLink(ui)),
    html(
      "dl",
      {},
      fact("Named in the text", matches.length ? counted(matches.length, "time") : "No"),
      fact("Words that point to it", chips.length ? html("p", { class: "chips" }, chips) : "None"),
      fact("Similar citations with it", links.length ? html("p", { class: "links" }, links) : "None"),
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
