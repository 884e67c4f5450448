"""The command line that every driver offers, and what the peers' drivers share.

train MODEL CITATIONS VALIDATION VOCABULARY THREADS
predict MODEL VALIDATION TEST OUT
"""

import json
import sys
import time
from pathlib import Path

RANKED = 50


def drive(train, load):
    """`load` returns a function from citations to a list of (UI, score) pairs for each."""
    command, *arguments = sys.argv[1:]
    if command == "train":
        *paths, threads = arguments
        train(*map(Path, paths), int(threads))
        return
    model, validation, test, out = map(Path, arguments)
    predict = load(model)
    # Validation goes first, so that the timed run finds the model loaded and warm.
    results = {"validation": predict(read(validation))}
    citations = read(test)
    started = time.process_time()
    results["test"] = predict(citations)
    results["cpu_seconds"] = time.process_time() - started
    out.write_text(json.dumps(results))


def read(path):
    with path.open(encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def texts(citations):
    return [f"{each['title']} {each['abstract']}" for each in citations]


def number_labels(citations, model):
    """Each citation's headings as numbers. The UIs that they stand for are saved in the model."""
    uis = sorted({ui for each in citations for ui in each["mesh"]})
    (model / "labels.json").write_text(json.dumps(uis))
    number = {ui: place for place, ui in enumerate(uis)}
    return [sorted(number[ui] for ui in each["mesh"]) for each in citations], len(uis)


def labels_of(model):
    return json.loads((model / "labels.json").read_text())
