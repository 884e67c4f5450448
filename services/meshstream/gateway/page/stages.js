// The stages in a row.
import { atMost, bar, html, percent, rate, show, unknown, whole } from "./dom.js";

const BADGES = {
  stopped: "Not running",
  stuck: "Stuck",
  slow: "Slow",
  connecting: "Connecting",
  unknown: "Unknown",
};
const listed = new Intl.ListFormat("en");

export function showStages(view) {
  const delayed = view.known ? view.stages.filter((stage) => stage.reason) : [];
  show("verdict", verdict(view));
  show("stages", view.stages.map((stage) => card(stage, view)));
  show("reasons", reasons(delayed));
}

function verdict({ stages, bottleneck, broker, enriched, known, age }) {
  if (!known) return unknown(age);
  const titles = (state) => stages.filter((each) => each.state === state).map((each) => each.title);
  if (titles("stopped").length === stages.length) {
    return "None is running. Start them: meshstream serve all";
  }
  if (titles("unknown").length === stages.length) return "Listening for the workers.";
  const faults = Object.entries(BADGES)
    .filter(([state]) => titles(state).length)
    .map(([state, badge]) => `${badge}: ${listed.format(titles(state))}.`);
  if (faults.length) return faults.join(" ");
  const slowest = stages.find((stage) => stage.name === bottleneck);
  if (!slowest) return enriched ? "All are keeping up." : "Waiting for citations.";
  return broker
    ? `${slowest.title} has the longest queue.`
    : `${slowest.title} takes the most time: ${percent(slowest.time_share)} of it.`;
}

/** One line for each reason, since stages often share one. */
function reasons(delayed) {
  return [...new Set(delayed.map((stage) => stage.reason))].map((reason) => {
    const stages = delayed.filter((stage) => stage.reason === reason);
    const titles = listed.format(stages.map((stage) => stage.title));
    const tone = stages[0].state === "stuck" ? "alert" : "muted";
    return html("li", { class: tone }, html("strong", {}, `${titles}: `), reason);
  });
}

function card(stage, { stages, bottleneck, broker, known }) {
  const state = known ? stage.state : "unknown";
  const isBottleneck = state === "running" && stage.name === bottleneck;
  const badge = BADGES[state] ?? (isBottleneck && "Bottleneck");
  const longestQueue = Math.max(100, ...stages.map((each) => each.lag));
  const share = broker ? stage.lag / longestQueue : stage.time_share;
  const fact = (name, value, isWrong) => [
    html("dt", {}, name),
    html("dd", { class: known && isWrong ? "wrong" : "" }, known ? value : "?"),
  ];
  const speed = known ? rate(stage.per_second) : "?";
  return html(
    "li",
    { class: `stage ${isBottleneck ? "bottleneck" : state}` },
    html("h3", {}, stage.title),
    badge && html("span", { class: "badge" }, badge),
    html("p", { class: "muted" }, stage.purpose),
    html("p", { class: "figure" }, speed, " ", html("small", {}, "a second")),
    bar(known ? share : 0),
    html(
      "dl",
      {},
      !broker && fact("Share of time", percent(stage.time_share)),
      fact("Waiting", atMost(stage.lag, stage.lag_is_exact)),
      broker && fact("Taken", whole(stage.taken)),
      fact("Errors", whole(stage.errors), stage.errors),
      broker && fact("Workers", String(stage.workers ?? "?"), state === "stopped"),
    ),
  );
}
