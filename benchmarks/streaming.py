"""The six workers and a broker against `annotate --jobs 2`, and their latency at a steady rate.

python -m benchmarks.streaming $DATA/medline/test.jsonl.gz --model DIR    (Linux, a quiet machine)
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import meshstream_cost, numbered, write
from benchmarks.workers import broker_and_settings, figures, wait_for_output
from meshstream.feeder.feeding import feed
from meshstream.pipeline import BATCH_SIZE
from meshstream.serving.children import running
from meshstream.steps import STEPS
from meshstream_shared.formats.reading import read_records
from meshstream_shared.streaming.publishing import open_publisher
from meshstream_shared.streaming.subscribing import subscribe
from meshstream_shared.streaming.topics import ledger_of, topic_config, topic_name
from tests.support.commands import meshstream
from tests.support.other_client import read, wait_until_drained

# A batch for each of annotate's jobs. With less, one of them would start only in the long run.
WARM_UP = 2 * BATCH_SIZE
LATECOMERS = 30
TRIMMING_SECONDS = 45


def time_annotate(path, model, out):
    """Wall and CPU seconds."""
    return np.array(meshstream_cost("annotate", path, "--model", model, "--jobs", 2, "-o", out)[:2])


def cpu_seconds(services, broker):
    used = {name: each["process_cpu_seconds_total"] for name, each in figures(services).items()}
    ticks = Path(f"/proc/{broker.process.pid}/stat").read_text().split()[13:15]
    ended_children = sum(os.times()[2:4])
    return used | {
        "broker": sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"),
        "feed": ended_children,
    }


def throughput(citations, count, services, broker, settings, scratch):
    """Neither side is charged for starting up, but the stream is charged for `feed`."""
    warm = write(scratch / "warm.jsonl", numbered(citations, WARM_UP, count))
    path, out = write(scratch / "in.jsonl", numbered(citations, count, 0)), scratch / "out.jsonl"
    start_up = time_annotate(warm, settings.model, out)
    wall, cpu = (time_annotate(path, settings.model, out) - start_up) / (count - WARM_UP)

    meshstream("feed", warm, "--broker", settings.broker)
    wait_for_output(services, WARM_UP)
    before, start = cpu_seconds(services, broker), time.monotonic()
    meshstream("feed", path, "--broker", settings.broker)
    wait_for_output(services, WARM_UP + count)
    stream_wall = (time.monotonic() - start) / count
    used = {
        name: (now - before[name]) / count for name, now in cpu_seconds(services, broker).items()
    }

    wait_until_drained(settings)
    streamed = {message.value for message in read(settings, "enriched")}
    return {
        "citations": count,
        "equal_to_annotate": sum(line in streamed for line in out.read_bytes().splitlines()),
        "annotate_per_second": round(1 / wall),
        "stream_per_second": round(1 / stream_wall),
        "ratio_by_wall_time": round(wall / stream_wall, 2),
        "ratio_by_cpu_time": round(cpu / sum(used.values()), 2),
        "cpu_ms_per_citation": {
            name: round(1000 * each, 2) for name, each in (used | {"annotate": cpu}).items()
        },
        "resident_mb": {
            name: round(each["process_resident_memory_bytes"] / 1e6)
            for name, each in figures(services).items()
        },
    }


async def latency(records, rate, settings):
    """From a citation's sending until a read-committed subscriber has its result."""
    sent_at, delays = {}, []

    async def send(publisher):
        start = time.monotonic()
        for number, record in enumerate(records):
            # Timed from when it was due, so that a late sender hides no delay.
            sent_at[record.id] = due = start + number / rate
            await asyncio.sleep(due - time.monotonic())
            await publisher.send(record)

    async with subscribe(settings) as results, open_publisher(settings) as publisher:
        sending = asyncio.create_task(send(publisher))
        for _ in records:
            result = await anext(results)
            delays.append(time.monotonic() - sent_at[result.id])
        await sending
    median, p99 = np.percentile(delays, [50, 99]).round(3)
    within = round(float(np.mean(np.array(delays) <= 1)), 4)
    return {"per_second": rate, "median_s": median, "p99_s": p99, "share_within_1_s": within}


def storage(citations, first, broker, settings):
    """Bytes on the broker's disk for each citation so far, once the private topics are trimmed.

    Kafka frees a segment only after the next has begun, so this waits for the present ones to age,
    and sends a few more citations, as the next day's update would.
    """
    private = [step.reads for step in STEPS[1:]]
    time.sleep(int(topic_config(private[0])["segment.ms"]) / 1000)
    feed(settings, numbered(citations, LATECOMERS, first))
    wait_until_drained(settings)
    time.sleep(TRIMMING_SECONDS)

    def per_citation(*topics):
        folders = (f"{topic_name(settings, topic)}-[0-9]*" for topic in topics)
        files = (path for folder in folders for path in broker.data.glob(f"{folder}/*.log"))
        return round(sum(map(os.path.getsize, files)) / (first + LATECOMERS))

    return {
        "new": per_citation("new"),
        "enriched": per_citation("enriched"),
        "private": per_citation(*private),
        "ledgers": per_citation(*(ledger_of(step.name) for step in STEPS)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--citations", type=int, default=20_000)
    parser.add_argument("--rate", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--no-storage", action="store_true", help="Skip that ten-minute wait.")
    chosen = parser.parse_args()
    citations = list(read_records([chosen.file]))
    steady = numbered(citations, chosen.rate * chosen.seconds, chosen.citations + WARM_UP)
    with (
        broker_and_settings(chosen.model) as (broker, settings),
        running(settings) as services,
        tempfile.TemporaryDirectory() as scratch,
    ):
        report = throughput(citations, chosen.citations, services, broker, settings, Path(scratch))
        before = sum(cpu_seconds(services, broker).values())
        report["latency"] = asyncio.run(latency(steady, chosen.rate, settings))
        used = sum(cpu_seconds(services, broker).values()) - before
        report["latency"]["cores_used"] = round(used / chosen.seconds, 2)
        print(json.dumps(report, indent=2), flush=True)
        if not chosen.no_storage:
            sent = WARM_UP + chosen.citations + len(steady)
            print(json.dumps({"bytes_per_citation": storage(citations, sent, broker, settings)}))


if __name__ == "__main__":
    main()
