import { counted, svg, whole } from "./dom.js";

const HEIGHT = 180;
const TOP = 16;
const BOTTOM = HEIGHT - 22;
const LEFT = 42;
const SHORTEST_SPAN_SECONDS = 90;
const LONGEST_SPAN_SECONDS = 300;
// Samples that follow each other meet but for rounding.
const SEAM_SECONDS = 0.5;
const WEEK_LABEL_WIDTH = 62;
const VALUE_WIDTH = 40;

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

/** The samples in unbroken stretches, each with the times at which it starts and ends. */
function stretchesOf(samples) {
  const stretches = [];
  for (const sample of samples) {
    const start = sample.time - sample.seconds;
    if (!(start - stretches.at(-1)?.end < SEAM_SECONDS)) stretches.push({ start, samples: [] });
    stretches.at(-1).samples.push(sample);
    stretches.at(-1).end = sample.time;
  }
  return stretches;
}

/** `isCurrent` says that the stretch after the last sample is only unfinished, and no gap. */
export function throughputChart(samples, now, isCurrent, width) {
  const stretches = stretchesOf(samples);
  const peak = Math.max(...samples.map((sample) => sample.per_second));
  const top = ceiling(peak);
  const wanted = Math.max(SHORTEST_SPAN_SECONDS, now - stretches[0].start);
  const span = Math.min(LONGEST_SPAN_SECONDS, wanted);
  const xOf = (time) => width - Math.min(1, (now - time) / span) * (width - LEFT);
  const point = (time, perSecond) => `${xOf(time)},${heightOf(perSecond / top)}`;
  const curves = stretches.flatMap(({ start, end, samples: own }) => {
    const points = own.map((each) => point(each.time, each.per_second));
    const line = [point(start, own[0].per_second), ...points].join(" ");
    return [
      svg("polygon", { class: "area", points: `${line} ${point(end, 0)} ${point(start, 0)}` }),
      svg("polyline", { class: "line", points: line }),
    ];
  });
  const gaps = stretches
    .map(({ end }, place) => [xOf(end), xOf(stretches[place + 1]?.start ?? now)])
    .slice(0, isCurrent ? -1 : undefined)
    .map(([left, right]) => gap(left, right));
  const unknown = gaps.length ? `, and ${counted(gaps.length, "gap")} where it is unknown` : "";
  return frame(
    width,
    `Throughput over time, with a peak of ${whole(peak)} citations a second${unknown}`,
    [0, top / 2, top].map(whole),
    gaps,
    curves,
    text(LEFT, HEIGHT - 4, "start", `${whole(span)} s ago`),
    text(width, HEIGHT - 4, "end", "now"),
  );
}

function gap(left, right) {
  const width = Math.max(0, right - left);
  return svg(
    "g",
    { class: "gap" },
    svg("title", {}, "Unknown"),
    svg("rect", { x: left, y: TOP, width, height: BOTTOM - TOP }),
    width > 60 && text(left + width / 2, heightOf(0.7), "middle", "unknown"),
  );
}

/** Every week has a bar. Where they are crowded, only some have a label. */
export function weeksChart(weeks, width) {
  const room = width - LEFT;
  const slot = room / Math.max(weeks.length, Math.min(5, room / WEEK_LABEL_WIDTH));
  const xOf = (place) => LEFT + slot * (place + 0.5);
  const every = Math.ceil(WEEK_LABEL_WIDTH / slot - 0.001);
  const labels = weeks.map(({ week }, place) => {
    const isLabelled = place % every === Math.floor((every - 1) / 2);
    const fits = xOf(place) + WEEK_LABEL_WIDTH / 2 <= width + 1;
    return isLabelled && fits && weekLabel(week, xOf(place), every * slot);
  });
  const columns = weeks.map((week, place) => column(week, xOf(place), slot));
  const spoken = weeks.map((week) => `${week.week}: ${week.micro_f?.toFixed(3) ?? "no answers"}`);
  return frame(width, `Micro-F by week. ${spoken.join(", ")}`, ["0", "0.5", "1"], columns, labels);
}

function weekLabel(name, x, width) {
  const room = Math.floor(width / 7);
  return text(x, HEIGHT - 4, "middle", name.length > room ? `…${name.slice(1 - room)}` : name);
}

function column(week, x, slot) {
  const width = Math.min(52, 0.7 * slot);
  const isAwaited = week.micro_f === null;
  // Even a week with no answers, or a score of 0, leaves a mark.
  const y = Math.min(BOTTOM - 2, heightOf(week.micro_f ?? 0));
  const kind = week.scored < week.predicted ? "week partial" : "week";
  const facts = isAwaited
    ? "no answers yet"
    : `micro-F ${week.micro_f.toFixed(3)}, precision ${week.micro_precision.toFixed(3)}, ` +
      `recall ${week.micro_recall.toFixed(3)}, ` +
      `${whole(week.scored)} of ${counted(week.predicted, "citation")} answered`;
  const value = isAwaited
    ? slot >= WEEK_LABEL_WIDTH && text(x, y - 6, "middle", "awaited")
    : slot >= VALUE_WIDTH && text(x, y - 5, "middle", week.micro_f.toFixed(3), "value");
  const rx = Math.min(3, width / 4);
  return svg(
    "g",
    {},
    svg("title", {}, `${week.week}: ${facts}`),
    svg("rect", { class: kind, x: x - width / 2, y, width, height: BOTTOM - y, rx }),
    value,
  );
}
