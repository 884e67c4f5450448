// The four headline figures, each with its age.
import { ago, atMost, counted, html, moment, rate, show, whole } from "./dom.js";

const SCOREBOARD = {
  stopped: "The scoreboard is not running.",
  slow: "The scoreboard is behind.",
  connecting: "The scoreboard is connecting.",
  stuck: "The scoreboard is held up.",
  unknown: "The scoreboard has not been heard yet.",
};

export const trafficName = ({ run }) => (run === null ? "Real traffic" : `Simulation ${run}`);

/** Why the scores may be older than the other figures, if they may. */
export function scoreWarning({ scoreboard, scores_time }) {
  if (scoreboard.state === "running") return null;
  const cause = [SCOREBOARD[scoreboard.state], scoreboard.reason].filter(Boolean).join(" ");
  // Scores that are catching up change all the time, so the last change says nothing of their age.
  const age = scoreboard.state === "slow" ? "still catching up" : `as of ${moment(scores_time)}`;
  return { cause, age };
}

export function showTiles(view, standing) {
  const { stages, broker } = view;
  const waiting = stages.reduce((sum, stage) => sum + stage.lag, 0);
  const isExact = stages.every((stage) => stage.lag_is_exact);
  const since = broker ? "by this pipeline" : "since the gateway started";
  show(
    "tiles",
    tile(view, "Enriched", whole(view.enriched), since),
    tile(view, "Throughput", rate(view.per_second), "citations a second", false),
    tile(view, "Waiting", atMost(waiting, isExact), isExact ? "in all stages" : "still counting"),
    scoreTile(view, standing),
  );
}

function scoreTile(view, standing) {
  if (!standing) return tile(view, "Micro-F", "–", "no scores yet", false);
  const { micro_f, scored, failed } = standing.overall;
  const name = `Micro-F of ${trafficName(standing).replace(/^./, (first) => first.toLowerCase())}`;
  const missed = failed ? `, ${counted(failed, "dead letter")} among them` : "";
  const basis = scored ? `on ${counted(scored, "citation")}${missed}` : "no answers yet";
  const value = micro_f?.toFixed(3) ?? "–";
  const warning = scoreWarning(view);
  if (!warning) return tile(view, name, value, basis, scored > 0);
  const last = scored ? `was ${value}, ${warning.age}` : `no answers, ${warning.age}`;
  if (!view.known) return card("unknown", name, "Unknown", "", last);
  return card("old-score", name, value, basis, `Old, ${warning.age}. ${warning.cause}`);
}

function tile({ known, age }, name, value, unit, isWorthRecalling = true) {
  if (known) return card("", name, value, unit, ago(age));
  if (age === null) return card("unknown", name, "Unknown", "", "no answer yet");
  const last = isWorthRecalling ? `was ${value}, ${ago(age)}` : `last known ${ago(age)}`;
  return card("unknown", name, "Unknown", "", last);
}

function card(kind, name, value, unit, age) {
  return html(
    "div",
    { class: `card ${kind}` },
    html("dt", {}, name),
    html("dd", { class: "figure" }, value, " ", unit && html("small", {}, unit)),
    html("dd", { class: "stamp" }, age),
  );
}
