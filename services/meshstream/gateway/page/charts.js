import { counted, svg, whole } from "./dom.js";

const HEIGHT = 180;
const TOP = 16;
const BOTTOM = HEIGHT - 22;
const LEFT = 42;
const SHORTEST_SPAN_SECONDS = 90;
const NARROWEST_WEEK = 62;

const heightOf = (share) => BOTTOM - share * (BOTTOM - TOP);

function text(x, y, anchor, words, kind = "") {
  return svg("text", { x, y, "text-anchor": anchor, class: kind }, words);
}

function frame(width, description, labels, ...marks) {
  const rules = labels.flatMap((label, place) => {
    const y = heightOf(place / (labels.length - 1));
    const rule = svg("line", { class: "rule", x1: LEFT, x2: width, y1: y, y2: y });
    return [rule, text(LEFT - 8, y + 4, "end", label)];
  });
  const attributes = { width, height: HEIGHT, role: "img", "aria-label": description };
  return svg("svg", attributes, rules, ...marks);
}

/** The next round number whose half is whole too. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 10)));
  return [1, 2, 4, 6, 8, 10].map((step) => step * unit).find((round) => round >= value);
}

export function throughputChart(samples, width) {
  const peak = Math.max(...samples.map((sample) => sample.per_second));
  const top = ceiling(peak);
  const now = samples.at(-1).time;
  const span = Math.max(SHORTEST_SPAN_SECONDS, now - samples[0].time);
  const xOf = (time) => width - ((now - time) / span) * (width - LEFT);
  const points = samples.map((each) => `${xOf(each.time)},${heightOf(each.per_second / top)}`);
  const floor = `${width},${BOTTOM} ${xOf(samples[0].time)},${BOTTOM}`;
  return frame(
    width,
    `Throughput over time, with a peak of ${whole(peak)} citations a second`,
    [0, top / 2, top].map(whole),
    svg("polygon", { class: "area", points: `${points.join(" ")} ${floor}` }),
    svg("polyline", { class: "line", points: points.join(" ") }),
    text(LEFT, HEIGHT - 4, "start", `${whole(span)} s ago`),
    text(width, HEIGHT - 4, "end", "now"),
  );
}

export function weeksChart(allWeeks, width) {
  const weeks = allWeeks.slice(-Math.max(1, Math.floor((width - LEFT) / NARROWEST_WEEK)));
  const slot = (width - LEFT) / Math.max(weeks.length, Math.min(5, (width - LEFT) / NARROWEST_WEEK));
  const columns = weeks.map((week, place) => column(week, LEFT + slot * (place + 0.5), slot));
  const spoken = weeks.map((week) => `${week.week}: ${week.micro_f?.toFixed(3) ?? "no answers"}`);
  return frame(width, `Micro-F by week. ${spoken.join(", ")}`, ["0", "0.5", "1"], columns);
}

function column(week, x, slot) {
  const room = Math.floor(slot / 7);
  const name = week.week.length > room ? `…${week.week.slice(1 - room)}` : week.week;
  const label = text(x, HEIGHT - 4, "middle", name);
  if (week.micro_f === null) return svg("g", {}, label, text(x, BOTTOM - 8, "middle", "awaited"));
  const y = heightOf(week.micro_f);
  const width = Math.min(52, 0.6 * slot);
  const kind = week.scored < week.predicted ? "week partial" : "week";
  const facts =
    `${week.week}: precision ${week.micro_precision.toFixed(3)}, ` +
    `recall ${week.micro_recall.toFixed(3)}, ` +
    `${whole(week.scored)} of ${counted(week.predicted, "citation")} answered`;
  return svg(
    "g",
    {},
    svg("title", {}, facts),
    svg("rect", { class: kind, x: x - width / 2, y, width, height: BOTTOM - y, rx: 3 }),
    text(x, y - 5, "middle", week.micro_f.toFixed(3), "value"),
    label,
  );
}
