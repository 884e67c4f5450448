// The Try it view: text or a file goes in, and findings come out.
import { call, json } from "./api.js";
import { announce, byId, counted, html, percent, show } from "./dom.js";
import { EXAMPLE } from "./example.js";
import { showHeadings, showRecord } from "./findings.js";

const REMARKS_SHOWN = 5;
const slider = byId("threshold");
let source = null;
let citations = [];
let modelThreshold = null;
let threshold = null;
let latestTask = 0;

/** Run a step and report its failure. A step that a later one overtook must show nothing. */
async function attempt(doing, step) {
  const task = ++latestTask;
  const isCurrent = () => task === latestTask;
  announce("failure", null);
  show("progress", doing);
  try {
    await step(isCurrent);
  } catch (error) {
    if (isCurrent()) announce("failure", error.message);
  }
  if (isCurrent()) show("progress");
}

function open(file, read) {
  showEntry(true);
  attempt("Reading…", async (isCurrent) => {
    const { records, faults = [], notices = [] } = await read();
    const found = records.filter((record) => !record.deleted);
    if (!found.length) throw new Error(`${file.name} holds only deletions.`);
    const [model, enriched] = await Promise.all([json("model"), enrich(found[0])]);
    if (!isCurrent()) return;
    [source, citations] = [file, found];
    modelThreshold = Math.max(model.threshold, Number(slider.min));
    setThreshold(threshold ?? modelThreshold);
    showChoices();
    showRemarks(faults, notices);
    showRecord(enriched, threshold);
    showEntry(false);
    byId("text").focus({ preventScroll: true });
  });
}

/** Asks for all that the slider can reach, so that moving it needs no further call. */
function enrich(citation) {
  const query = { threshold: slider.min, explain: true, private: true };
  return json("annotate", query, JSON.stringify(citation));
}

function openText() {
  const record = { title: byId("title").value.trim(), abstract: byId("abstract").value.trim() };
  if (!record.title && !record.abstract) {
    announce("failure", "Type or paste a title or an abstract first.");
    byId("title").focus();
    return;
  }
  open(new File([JSON.stringify(record)], "citation.jsonl"), () => ({ records: [record] }));
}

function openFile(file) {
  if (file) open(file, () => json("convert", { name: file.name }, file));
}

function showEntry(isShown) {
  byId("entry").hidden = !isShown;
  byId("result").hidden = isShown;
}

function showChoices() {
  const options = citations.map(({ id, title }, place) =>
    html("option", {}, `${place + 1} of ${citations.length}: ${(title || id || "").slice(0, 150)}`),
  );
  byId("record").replaceChildren(...options);
  byId("record").hidden = citations.length < 2;
  show("download", citations.length < 2 ? "Download" : `Download all ${citations.length}`);
}

function showRemarks(faults, notices) {
  const remarks = [
    ...(faults.length ? [`Left out as unreadable: ${counted(faults.length, "record")}.`] : []),
    ...faults.slice(0, REMARKS_SHOWN),
    ...notices,
  ];
  show("remarks", remarks.map((remark) => html("li", {}, remark)));
  byId("remarks").hidden = !remarks.length;
}

function setThreshold(value) {
  threshold = value;
  slider.value = value;
  slider.ariaValueText = percent(value);
  show("threshold-shown", percent(value));
}

function moveThreshold(value) {
  setThreshold(value);
  showHeadings(value);
}

async function download() {
  const format = byId("format").value;
  const query = { name: source.name, format, threshold, explain: true, skip_unreadable: true };
  const response = await call("export", query, source);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const on = (id, kind, listener) => byId(id).addEventListener(kind, listener);

on("entry", "submit", (event) => {
  event.preventDefault();
  openText();
});
on("example", "click", () => {
  byId("title").value = EXAMPLE.title;
  byId("abstract").value = EXAMPLE.abstract;
  openText();
});
on("choose", "click", () => byId("file").click());
on("file", "change", ({ target }) => {
  openFile(target.files[0]);
  // Otherwise the same file, once mended, could not be chosen again.
  target.value = "";
});
on("edit", "click", () => {
  showEntry(true);
  byId("title").focus();
});
on("record", "change", ({ target }) =>
  attempt("", async (isCurrent) => {
    const enriched = await enrich(citations[target.selectedIndex]);
    if (isCurrent()) showRecord(enriched, threshold);
  }),
);
on("threshold", "input", () => moveThreshold(Number(slider.value)));
on("reset", "click", () => moveThreshold(modelThreshold));
on("download", "click", () => attempt("Preparing the download…", download));

// Anywhere on the page, since a near miss would make the browser open the file in its place.
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", kind === "dragover");
    if (kind !== "drop") return;
    location.hash = "try";
    const { files } = event.dataTransfer;
    if (files.length > 1) announce("failure", "Drop one file at a time.");
    else openFile(files[0]);
  });
}
