"""The pipeline in several processes, with the output of one."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache

from msgspec import msgpack

from meshstream.pipeline import Pipeline, among_deletions, in_batches
from meshstream_shared.bundle import Bundle
from meshstream_shared.errors import MeshstreamError
from meshstream_shared.records import Citation, Enriched, InputRecord, OutputRecord
from meshstream_shared.settings import Settings

# One batch at work and two waiting keep a process busy while the oldest result is written.
BATCHES_PER_JOB = 3

_settings: Settings


def stream_in_parallel(
    records: Iterable[InputRecord], settings: Settings, jobs: int, explain: bool = False
) -> Iterator[OutputRecord]:
    """Like `Pipeline.stream`. This process only reads and writes, and loads no model."""
    # Spawned, since a forked child can hang on a lock that the progress bar's thread held.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(
        jobs, context, initializer=_start_job, initargs=(settings, gc.get_threshold())
    )
    pending: deque[tuple[list[InputRecord], Future[bytes]]] = deque()
    try:
        for batch in in_batches(records):
            # msgpack, because pickling the results would cost this process several times more.
            citations = msgpack.encode([each for each in batch if isinstance(each, Citation)])
            pending.append((batch, pool.submit(_enrich, citations, explain)))
            if len(pending) >= jobs * BATCHES_PER_JOB:
                yield from _results(*pending.popleft())
        while pending:
            yield from _results(*pending.popleft())
    except BrokenProcessPool as error:
        raise MeshstreamError(
            "A job died, perhaps for lack of memory. Try fewer --jobs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _results(batch: list[InputRecord], result: Future[bytes]) -> list[OutputRecord]:
    return among_deletions(batch, msgpack.decode(result.result(), type=list[Enriched]))


def _start_job(settings: Settings, gc_thresholds: tuple[int, int, int]) -> None:
    global _settings
    _settings = settings
    gc.set_threshold(*gc_thresholds)
    # Ctrl-C reaches the whole group, and the parent ends the jobs in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's processes otherwise wait for ever once their parent is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _pipeline() -> Pipeline:
    # Loaded with the first batch: an initializer's error would reach the user as a traceback.
    return Pipeline(Bundle(_settings.model_path()), _settings)


def _enrich(citations: bytes, explain: bool) -> bytes:
    batch = msgpack.decode(citations, type=list[Citation])
    return msgpack.encode(_pipeline().enrich(batch, explain))
