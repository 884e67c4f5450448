"""Training and prediction on the real corpus, and on a synthetic one ten times its size.

python -m benchmarks.scale --data $DATA [--out DIR]    (Linux, a quiet machine, about half an hour)
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import cost_of, meshstream_cost
from benchmarks.throughput import stage_seconds
from meshstream.evaluation.tables import table
from meshstream_shared.formats.reading import read_records

ROWS = ("Training, seconds", "Training, CPU-seconds", "Training, peak MB", "Bundle, MB")


def trained(files, data, model, jobs):
    cost = meshstream_cost(
        *("train", *files, "--out", model, "--jobs", jobs),
        *("--validation", data / "medline" / "validation.jsonl.gz"),
        *("--vocabulary", data / "mesh" / "mesh-2024.tsv.gz"),
    )
    size = sum(path.stat().st_size for path in model.rglob("*") if path.is_file())
    return [*cost, size / 1e6]


def microseconds_per_citation(model, citations):
    """The second of two rounds, by which both models' pages and the words are in memory."""
    rounds = [sum(stage_seconds(model, citations).values()) for _ in range(2)]
    return 1e6 * rounds[-1] / len(citations)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, help="keep the corpus and both models here")
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    data = options.data
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.out or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        synthetic = folder / "synthetic.jsonl.gz"
        flags = ["--data", data, "--out", synthetic, "--times", options.times]
        cost_of([sys.executable, "-m", "benchmarks.synthetic", *flags])
        corpora = {
            folder / "real": sorted(data.glob("medline/train-*.jsonl.gz")),
            folder / "synthetic": [synthetic],
        }
        columns = [trained(files, data, model, options.jobs) for model, files in corpora.items()]
        test = list(read_records([data / "medline" / "test.jsonl.gz"]))
        for model, column in zip(corpora, columns, strict=True):
            column.append(microseconds_per_citation(model, test))
    rows = [
        [name, round(real), round(large), f"{large / real:.2f}"]
        for name, real, large in zip([*ROWS, "Six stages, µs a citation"], *columns, strict=True)
    ]
    print(table(["", "Real", f"Synthetic, {options.times} times", "Ratio"], rows))


if __name__ == "__main__":
    main()
