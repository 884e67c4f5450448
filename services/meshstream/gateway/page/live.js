// The Live view: a snapshot of the stream, asked for again and again.
import { json } from "./api.js";
import { throughputChart, weeksChart } from "./charts.js";
import { announce, bar, byId, counted, empty, html, list, show, whole } from "./dom.js";
import { rate, showStages } from "./stages.js";

const POLL_MS = 1000;
const RANKS_SHOWN = 7;
let snapshot = null;
let chosenTraffic = null;

export async function followStream() {
  let trouble;
  try {
    if (!document.hidden || !snapshot) snapshot = await json("live");
    trouble = snapshot.trouble;
  } catch (error) {
    trouble = error.message;
  }
  setTimeout(followStream, POLL_MS);
  const source = snapshot?.broker ? "Following Kafka" : "Running in one process, with no broker";
  show("connection", trouble ? "Not connected" : source);
  byId("connection").classList.toggle("down", Boolean(trouble));
  byId("live-view").classList.toggle("stale", Boolean(trouble));
  announce("trouble", trouble);
  redraw();
}

export function redraw() {
  if (!snapshot || byId("live-view").hidden) return;
  const standing = chosenStanding(snapshot.scores?.standings ?? []);
  showTiles(standing);
  showStages(snapshot);
  showCharts(standing);
  showRanking("top-headings", standing?.headings ?? []);
  showRanking("top-mentions", standing?.malignancies ?? []);
  show("letters", list("feed", snapshot.dead_letters.map(letter), "None."));
  if (byId("hold").ariaPressed === "false") {
    const feed = snapshot.broker ? "meshstream feed FILE" : "POST /v1/annotate";
    const hint = `None since the gateway started. Send some with ${feed}.`;
    show("latest", list("feed", snapshot.latest.map(citation), hint));
  }
}

function chosenStanding(standings) {
  const nameOf = ({ run }) => (run === null ? "Real traffic" : `Simulation ${run}`);
  const standing = standings.find((each) => nameOf(each) === chosenTraffic) ?? standings[0];
  show("traffic", standings.map(nameOf).sort().map((name) => html("option", {}, name)));
  if (standing) byId("traffic").value = nameOf(standing);
  byId("traffic").hidden = standings.length < 2;
  byId("scored").hidden = standings.length >= 2;
  return standing;
}

function showTiles(standing) {
  const tile = (name, value, unit) =>
    html(
      "div",
      { class: "card" },
      html("dt", {}, name),
      html("dd", { class: "figure" }, value, html("small", {}, unit)),
    );
  const score = standing?.overall;
  const lag = snapshot.stages.reduce((sum, stage) => sum + stage.lag, 0);
  const scored = score?.scored ? `on ${counted(score.scored, "citation")}` : "no answers yet";
  show(
    "tiles",
    tile("Enriched", whole(snapshot.enriched), "since the start"),
    tile("Throughput", rate(snapshot.stages.at(-1).per_second), "a second"),
    tile("Waiting", whole(lag), "in all stages"),
    tile("Micro-F", score?.micro_f?.toFixed(3) ?? "–", scored),
  );
}

function showCharts(standing) {
  const { throughput, enriched, scores } = snapshot;
  show(
    "throughput",
    enriched && throughput.length
      ? throughputChart(throughput, byId("throughput").clientWidth)
      : empty("Nothing has come through yet."),
  );
  const hint = scores
    ? "Scores appear when the indexers' headings arrive for a predicted citation."
    : "No scoreboard has reported yet. Start one: meshstream serve scoreboard";
  show("weeks", standing ? weeksChart(standing.weeks, byId("weeks").clientWidth) : empty(hint));
}

function showRanking(id, frequent) {
  const items = frequent.slice(0, RANKS_SHOWN).map(({ name, citations }) =>
    html(
      "li",
      {},
      html("span", {}, name),
      html("span", { class: "number" }, whole(citations)),
      bar(citations / frequent[0].citations),
    ),
  );
  show(id, list("ranking", items, "None yet."));
}

function citation({ id, title, headings, malignancies }) {
  const chips = (kind, names) => names.map((name) => html("span", { class: kind }, name));
  return html(
    "li",
    {},
    html("p", { class: "title", title: `${id}: ${title}` }, title || id),
    html("p", { class: "chips" }, chips("chip", headings), chips("chip tumor", malignancies)),
  );
}

function letter({ time, stage, id, cause }) {
  const when = new Date(1000 * time).toLocaleString();
  const facts = [stage, id ?? "no id", when].join(" · ");
  return html("li", {}, html("p", {}, cause), html("p", { class: "muted" }, facts));
}

byId("traffic").addEventListener("change", ({ target }) => {
  chosenTraffic = target.value;
  redraw();
});
byId("hold").addEventListener("click", ({ target }) => {
  target.ariaPressed = String(target.ariaPressed === "false");
});
