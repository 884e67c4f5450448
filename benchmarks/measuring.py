"""What the benchmarks share: the cost of a command, the yardstick, and input of any length."""

import subprocess
import sys
import time
from itertools import cycle, islice
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

# Linux starts a process's peak memory at its parent's, so the parent must be a small one.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.monotonic()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss >> 10])
sys.exit(status)
"""


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_mb: int
    """Of the largest process, its mapped model files included."""


def cost_of(command, **options):
    """Run a command to its end. Its output joins our messages, and its failure ends us."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launcher, stdout=subprocess.PIPE, **options)
    if done.returncode:
        sys.exit("A command failed; its messages are above.")
    return Cost(*msgspec.json.decode(done.stdout))


def meshstream_cost(*arguments):
    return cost_of([sys.executable, "-m", "meshstream", *arguments])


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def yardstick(citations):
    """A function that times scikit-learn's TF-IDF of words and word pairs on these citations."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [f"{citation.title} {citation.abstract}" for citation in citations]
    vectorizer = TfidfVectorizer(ngram_range=(1, 2)).fit(texts)
    return lambda: cpu_seconds(vectorizer.transform, texts)


def numbered(citations, count, first=0):
    """That many citations with ids of their own, going round the file as often as it takes."""
    pairs = enumerate(islice(cycle(citations), count), 900_000_000 + first)
    return [replace(each, id=str(pmid), pmid=str(pmid)) for pmid, each in pairs]


def write(path, records):
    path.write_bytes(msgspec.json.Encoder().encode_lines(records))
    return path
