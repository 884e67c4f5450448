"""Citations with revisions, deletions and bad messages among them, and their steady sending."""

import json
import random
import time
from itertools import islice
from typing import NamedTuple

from meshstream_shared.streaming.topics import NEW, topic_name
from tests.support import corpus, other_client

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


def inputs(citations, seed=0):
    """That many new citations, and about a fifth as many other messages."""
    chance = random.Random(seed)
    made, recent = [], []

    def add(record, deletion=False):
        pmid = record["pmid"]
        # Clients send the id, no key, or a key of their own.
        key = chance.choice([pmid.encode(), None, b"feed-7"])
        made.append(Input(key, json.dumps(record).encode(), pmid, deletion))

    for record in corpus.records(citations, first_pmid=100_000, seed=seed):
        add(record)
        # Revising a recent citation puts both versions in the pipeline at once.
        recent = [*recent[-20:], record["pmid"]]
        pmid, luck = chance.choice(recent), chance.random()
        if luck < 0.14:
            add(corpus.records(1, len(made), seed)[0] | {"pmid": pmid})
        elif luck < 0.16:
            add({"pmid": pmid, "deleted": True}, deletion=True)
        elif luck < 0.18:
            made.append(Input(pmid.encode(), None, pmid, deletion=True))
        elif luck < 0.19:
            made.append(Input(pmid.encode(), chance.choice(BAD_VALUES), None))
    return made


class Sender:
    """Sends the inputs a share at a time. `ledger` has each by its partition and offset."""

    def __init__(self, settings, unsent):
        self.ledger = {}
        self._total = len(unsent)
        self._unsent = iter(unsent)
        self._topic = topic_name(settings, NEW)
        self._producer = other_client.producer(settings)

    def send(self, share, seconds):
        """Send that share of all the inputs, in ten bursts over that time."""
        for _ in range(10):
            self._send(islice(self._unsent, int(self._total * share / 10)))
            time.sleep(seconds / 10)

    def finish(self):
        self._send(self._unsent)
        self._producer.flush(other_client.PATIENCE_SECONDS)
        assert len(self.ledger) == self._total, "the broker did not take every input"

    def _send(self, messages):
        for message in messages:

            def note(error, sent, message=message):
                assert error is None, error
                self.ledger[sent.partition(), sent.offset()] = message

            self._producer.produce(self._topic, message.value, message.key, on_delivery=note)
        self._producer.poll(0)
