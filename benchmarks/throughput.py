"""What `annotate` costs: by stage, as a whole, with two jobs, for one citation, and in memory.

python -m benchmarks.throughput FILE... --model DIR    (Linux, a quiet machine)

Give a few thousand citations or more. Times are the best of three rounds.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import meshstream_cost, numbered, write, yardstick
from meshstream import Pipeline
from meshstream.evaluation.tables import table
from meshstream_shared.formats.reading import read_records

ROUNDS = 3


def stage_seconds(model, citations):
    """One round only, since a second would find every word cached."""
    pipeline = Pipeline.load(model, ncbi=False)
    pipeline.annotate(citations[0])
    loading = dict(pipeline.seconds)
    for _ in pipeline.stream(citations):
        pass
    return {stage: seconds - loading[stage] for stage, seconds in pipeline.seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--long", type=int, default=60_000, help="citations in the long file")
    options = parser.parse_args()
    citations = list(read_records(options.files))
    time_yardstick = yardstick(citations)
    unit = min(time_yardstick() for _ in range(ROUNDS))

    with tempfile.TemporaryDirectory() as scratch:

        def annotate(records, jobs=1, rounds=ROUNDS):
            path = write(Path(scratch, "in.jsonl"), records)
            flags = ["--model", options.model, "--jobs", jobs, "-o", Path(scratch, "out.jsonl")]
            return min(meshstream_cost("annotate", path, *flags) for _ in range(rounds))

        one, whole = annotate(citations[:1]), annotate(citations)
        long = numbered(citations, options.long)
        alone, paired = annotate(long, rounds=1), annotate(long, jobs=2, rounds=1)

    seconds = {
        "Yardstick": unit,
        **stage_seconds(options.model, citations),
        "`annotate`, less its start": whole.cpu_seconds - one.cpu_seconds,
        "`annotate`, the whole command": whole.cpu_seconds,
    }
    rows = [
        [name, f"{1000 * each / len(citations):.2f}", f"{each / unit:.2f}"]
        for name, each in seconds.items()
    ]
    print(table([f"{len(citations):,} citations", "CPU ms each", "Yardsticks"], rows))
    print(
        f"\nOne citation: {one.wall_seconds:.2f} s from start to answer.\n"
        f"{len(long):,} citations: {len(long) / alone.wall_seconds:,.0f} a second, and "
        f"{alone.wall_seconds / paired.wall_seconds:.2f} times that with --jobs 2.\n"
        f"Peak memory: {whole.peak_mb} MB for {len(citations):,}, {alone.peak_mb} MB for "
        f"{len(long):,}."
    )


if __name__ == "__main__":
    main()
