"""Each worker's memory while it works through a backlog.

python -m benchmarks.backlog [--messages 200000]    (Linux)
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.workers import broker_and_settings, figures
from meshstream.feeder.feeding import feed
from meshstream.serving.children import running
from meshstream.serving.services import STAGES
from tests.support import corpus
from tests.support.model_fixtures import train_small

PARTS = 4


def peaks(settings, stage, messages):
    """The most resident megabytes in each quarter of the backlog."""
    peak, done = defaultdict(int), 0
    with running(settings, stage) as services:
        while done < messages:
            time.sleep(0.2)
            now = figures(services)[stage]
            done = now["meshstream_records_out_total"]
            part = min(PARTS - 1, int(PARTS * done / messages))
            peak[part] = max(peak[part], round(now["process_resident_memory_bytes"] / 1e6))
    return list(peak.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=200_000)
    messages = parser.parse_args().messages
    citations = (
        citation
        for first in range(0, messages, 1000)
        for citation in corpus.citations(min(1000, messages - first), 100_000 + first)
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        broker_and_settings(train_small(Path(scratch, "model"))) as (_, settings),
    ):
        feed(settings, citations)
        # One stage at a time, so that each finds the whole backlog waiting.
        for stage in STAGES:
            print(json.dumps({stage: peaks(settings, stage, messages)}), flush=True)


if __name__ == "__main__":
    main()
