// The six stages in a row.
import { bar, html, percent, show, whole } from "./dom.js";

const STAGES = {
  tokenizer: ["Tokenizer", "Finds words and terms"],
  "svm-scorer": ["SVM scorer", "Scores every heading"],
  "neighbor-finder": ["Neighbor finder", "Finds similar citations"],
  "prc-fetcher": ["PRC fetcher", "Adds related citations"],
  ranker: ["Ranker", "Orders and cuts the list"],
  "malignancy-tagger": ["Malignancy tagger", "Marks tumors in the text"],
};

export const rate = (perSecond) =>
  perSecond > 0 && perSecond < 10 ? perSecond.toFixed(1) : whole(perSecond);

export function showStages(snapshot) {
  show("verdict", verdict(snapshot));
  show("stages", snapshot.stages.map((stage) => card(stage, snapshot)));
}

function verdict({ stages, bottleneck, broker, enriched, trouble }) {
  if (trouble) return "These are the last figures that Kafka gave.";
  const stopped = stages.filter((stage) => stage.workers === 0);
  if (stopped.length === stages.length) return "None is running. Start them: meshstream serve all";
  if (stopped.length) return `Not running: ${stopped.map((stage) => stage.name).join(", ")}.`;
  const slowest = stages.find((stage) => stage.name === bottleneck);
  if (!slowest) return enriched ? "All are keeping up." : "Waiting for citations.";
  const [title] = STAGES[slowest.name];
  return broker
    ? `${title} has the longest queue.`
    : `${title} takes the most time: ${percent(slowest.time_share)} of it.`;
}

function card(stage, { stages, bottleneck, broker }) {
  const [title, purpose] = STAGES[stage.name];
  const isStopped = stage.workers === 0;
  const isBottleneck = stage.name === bottleneck;
  const longestQueue = Math.max(100, ...stages.map((each) => each.lag));
  const fact = (name, value, isWrong) => [
    html("dt", {}, name),
    html("dd", { class: isWrong ? "wrong" : "" }, value),
  ];
  const badge = isStopped ? "Not running" : isBottleneck && "Bottleneck";
  return html(
    "li",
    { class: `stage ${isStopped ? "stopped" : ""} ${isBottleneck ? "bottleneck" : ""}` },
    html("h3", {}, title),
    badge && html("span", { class: "badge" }, badge),
    html("p", { class: "muted" }, purpose),
    html("p", { class: "figure" }, rate(stage.per_second), html("small", {}, "a second")),
    bar(broker ? stage.lag / longestQueue : stage.time_share),
    html(
      "dl",
      {},
      !broker && fact("Share of time", percent(stage.time_share)),
      fact("Lag", whole(stage.lag)),
      fact("Errors", whole(stage.errors), stage.errors),
      broker && fact("Workers", whole(stage.workers), isStopped),
    ),
  );
}
