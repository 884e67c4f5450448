"""Citations with revisions, deletions and bad messages among them, and their steady sending."""

import json
import random
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from meshstream_shared.streaming.topics import NEW, topic_name
from tests.support import corpus, other_client

_HALF_SENT_SECONDS = 5
BAD_VALUES = [
    b"",
    b"not JSON",
    b"\xff\xfe\x00",
    b"[1, 2]",
    b"{}",
    b'{"pmid": "7", "title": ["wrongly", "typed"]}',
    b'{"pmid": "7", "metadata": ' + b'{"a":' * 5000 + b"1" + b"}" * 5001,
    json.dumps({"pmid": "7", "abstract": "long " * 30_000}).encode(),
    json.dumps({"pmid": "7", "padding": "x" * 1_500_000}).encode(),
]


class Input(NamedTuple):
    """A message, and the id that its result must have: None if it must be dead-lettered."""

    key: bytes | None
    value: bytes | None
    id: str | None
    deletion: bool = False


def inputs(count, seed=0):
    """That many messages, of which about five in six are new citations."""
    rng = random.Random(seed)
    made, recent = [], []

    def add(record, deletion=False):
        pmid = record["pmid"]
        # Clients send the id, no key, or a key of their own.
        key = rng.choice([pmid.encode(), None, b"feed-7"])
        made.append(Input(key, json.dumps(record).encode(), pmid, deletion))

    for record in corpus.records(count, first_pmid=100_000, seed=seed):
        add(record)
        # Revising a recent citation puts both versions in the pipeline at once.
        recent = [*recent[-20:], record["pmid"]]
        pmid, draw = rng.choice(recent), rng.random()
        if draw < 0.14:
            add(corpus.records(1, len(made), seed)[0] | {"pmid": pmid})
        elif draw < 0.16:
            add({"pmid": pmid, "deleted": True}, deletion=True)
        elif draw < 0.18:
            made.append(Input(pmid.encode(), None, pmid, deletion=True))
        elif draw < 0.19:
            made.append(Input(pmid.encode(), rng.choice(BAD_VALUES), None))
    return made[:count]


class Sender:
    """Sends the inputs in order. `acknowledged` has each by its partition and offset."""

    def __init__(self, settings, messages):
        self.acknowledged = {}
        self.unsent = deque(messages)
        self._refusals = []
        self._topic = topic_name(settings, NEW)
        self._producer = other_client.producer(settings)

    def burst(self, count):
        """Send that many at once, and wait until the cluster has them."""
        self._send(count)
        undelivered = self._producer.flush(other_client.PATIENCE_SECONDS)
        assert not undelivered, f"the cluster has not taken {undelivered} inputs"
        assert not self._refusals, self._refusals[0]

    @contextmanager
    def trickling(self, count):
        """Send in the background, ever more slowly, so that `count` outlasts any outage."""
        started, done = time.monotonic(), threading.Event()

        def trickle():
            sent = 0
            while not done.wait(0.1):
                seconds = time.monotonic() - started
                due = int(count * seconds / (seconds + _HALF_SENT_SECONDS))
                self._send(due - sent)
                sent = due

        with ThreadPoolExecutor(1) as thread:
            sending = thread.submit(trickle)
            try:
                yield
            finally:
                done.set()
            sending.result()

    def _send(self, count):
        for _ in range(min(count, len(self.unsent))):
            message = self.unsent.popleft()
            note = partial(self._note, message)
            self._producer.produce(self._topic, message.value, message.key, on_delivery=note)
        self._producer.poll(0)

    def _note(self, message, error, delivered):
        if error:
            self._refusals.append(error)
        else:
            self.acknowledged[delivered.partition(), delivered.offset()] = message
