"""meshstream beside Omikuji and PECOS XR-Linear, trained and tested on the same citations.

python -m benchmarks.peers --data $DATA [--citations N] [--model DIR]    (Linux)

Each peer is installed from PyPI in an environment of its own. Environments and the peers' models
are kept in .cache/peers, since Omikuji alone trains for 20 to 40 CPU-minutes.

meshstream gets MeSH's descriptors, and none of its other tables. Omikuji reads stemmed words and
word pairs; PECOS has its defaults, on words and word pairs. All three train on the same citations,
and each peer gets its best threshold on validation. Throughput runs from text to ranked headings on
one thread, with the model loaded. A cached model reports the cost that it had. `--model` takes a
bundle of ours that is already trained.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.measuring import cost_of, write
from meshstream.evaluation.flat import tally, total
from meshstream.evaluation.tables import table
from meshstream.evaluation.uncertainty import interval, resampled_micro_f
from meshstream.experiments.indexing_experiment import split
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.formats.reading import read_records
from meshstream_shared.runtime.progress import say

ROOT = Path(__file__).resolve().parents[1]
DRIVERS = ROOT / "benchmarks" / "peer_drivers"
CACHE = ROOT / ".cache" / "peers"
COLUMNS = [
    *("System", "Micro-F", "95% interval", "Citations per CPU-second"),
    *("Training, CPU-seconds", "Training, peak MB", "Model, MB"),
]


class System(NamedTuple):
    name: str
    driver: str
    installs: tuple[str, ...] = ()
    """The arguments of each `pip install`."""


OURS = System("meshstream, all six stages", "ours")
PEERS = (
    System("Omikuji Bonsai 0.5.2", "omikuji_bonsai", ("omikuji==0.5.2 scikit-learn nltk",)),
    # Its dependencies include PyTorch, which XR-Linear does not use.
    System(
        "PECOS XR-Linear 1.2.8",
        "pecos_xr_linear",
        ("numpy<2 scipy<1.14 scikit-learn", "--no-deps libpecos==1.2.8"),
    ),
)


class Files(NamedTuple):
    training: Path
    validation: Path
    test: Path
    vocabulary: Path


def digest(*parts):
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


def python_for(system):
    if not system.installs:
        return sys.executable
    folder = CACHE / f"{system.driver}-env-{digest(repr(system.installs).encode())}"
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        say(f"Installing {system.name}")
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        for arguments in system.installs:
            install = [python, "-m", "pip", "install", "--quiet", *arguments.split()]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / "ready").touch()
    return python


def drive(system, *arguments):
    """Run a driver, and return its CPU-seconds and peak megabytes."""
    command = [python_for(system), "-m", f"benchmarks.peer_drivers.{system.driver}", *arguments]
    # The drivers are told how many threads to use; idle BLAS threads would only add CPU time.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    cost = cost_of(command, cwd=ROOT, env=environment)
    return round(cost.cpu_seconds), cost.peak_mb


def train(system, model, files, threads):
    """The cost of training. A model that is already there keeps the cost that it had."""
    cost = model.with_suffix(".json")
    if cost.exists() and model.exists():
        say(f"{system.name}: using the model and training cost in {model}")
    else:
        say(f"Training {system.name}")
        shutil.rmtree(model, ignore_errors=True)
        model.mkdir(parents=True)
        inputs = (files.training, files.validation, files.vocabulary)
        cost.write_text(json.dumps(drive(system, "train", model, *inputs, threads)))
    return json.loads(cost.read_text())


def cached_model(peer, files):
    sources = (files.training, DRIVERS / f"{peer.driver}.py", DRIVERS / "driving.py")
    key = digest(repr(peer).encode(), *(path.read_bytes() for path in sources))
    return CACHE / f"{peer.driver}-model-{key}"


def tallies(citations, rankings, threshold):
    return [
        tally(set(citation.mesh), {ui for ui, score in ranking if score >= threshold})
        for citation, ranking in zip(citations, rankings, strict=True)
    ]


def best_threshold(citations, rankings):
    """Exactly the best for micro-F: every distinct score is tried."""
    pairs = zip(citations, rankings, strict=True)
    judged = [(score, ui in each.mesh) for each, ranking in pairs for ui, score in ranking]
    scores, right = np.array(sorted(judged, reverse=True)).T
    gold = sum(len(each.mesh) for each in citations)
    micro_f = 2 * right.cumsum() / (np.arange(1, len(right) + 1) + gold)
    last_of_its_score = np.append(np.diff(scores) < 0, True)
    return scores[np.where(last_of_its_score, micro_f, -1).argmax()]


def measure(system, model, cost, files, validation, test):
    out = files.test.with_name("predictions.json")
    drive(system, "predict", model, files.validation, files.test, out)
    results = json.loads(out.read_text())
    # Ours has chosen its own cut, on the same validation citations.
    threshold = 0 if system is OURS else best_threshold(validation, results["validation"])
    counts = tallies(test, results["test"], threshold)
    size = sum(path.stat().st_size for path in model.rglob("*") if path.is_file())
    return [
        *(system.name, total(counts).f, interval(resampled_micro_f(counts))),
        *(round(len(test) / results["cpu_seconds"]), *cost, round(size / 1e6)),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--citations", type=int, help="train on a sample of this size")
    parser.add_argument("--model", type=Path, help="our bundle, already trained on these citations")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="threads for training")
    options = parser.parse_args()
    medline = options.data / "medline"
    vocabulary = (options.data / "mesh" / "mesh-2024.tsv.gz").resolve()
    corpus, test = split(
        read_records(sorted(medline.glob("train-*.jsonl.gz"))),
        read_vocabulary(vocabulary),
        read_records([medline / "test.jsonl.gz"]),
        read_records([medline / "validation.jsonl.gz"]),
        options.citations,
        seed=0,
    )
    with tempfile.TemporaryDirectory() as scratch:
        files = Files(*(Path(scratch, f"{name}.jsonl") for name in Files._fields[:3]), vocabulary)
        unanswered = [msgspec.structs.replace(each, mesh=None) for each in test]
        parts = (corpus.training, corpus.validation, unanswered)
        for path, citations in zip(files, parts, strict=False):
            write(path, citations)
        rows = []
        for system in (OURS, *PEERS):
            if system is OURS and options.model:
                model, cost = options.model.resolve(), (None, None)
            else:
                model = Path(scratch, "model") if system is OURS else cached_model(system, files)
                cost = train(system, model, files, options.jobs)
            rows.append(measure(system, model, cost, files, corpus.validation, test))
    print(f"Trained on {len(corpus.training):,} citations, tested on {len(test):,}.\n")
    print(table(COLUMNS, rows))


if __name__ == "__main__":
    main()
