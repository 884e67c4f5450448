"""Holds the output and the dead letters to the ledger of what was sent."""

import json
from collections import Counter, defaultdict

import msgspec


def breaches(ledger, enriched, dead_letters, pipelines):
    """Every way in which the delivery promise was broken. `pipelines` are by bundle id."""
    good = {origin for origin, sent in ledger.items() if sent.id}
    found = [
        *_accounting("result", good, enriched),
        *_accounting("dead letter", ledger.keys() - good, dead_letters),
    ]
    results = [message for message in enriched if message.origin in good]
    found += _order(results)
    found += _contents(ledger, results, pipelines)
    found += [
        f"the dead letter for {letter.origin} does not hold its input"
        for letter in dead_letters
        if letter.origin in ledger and letter.value != ledger[letter.origin].value
    ]
    return found


def _accounting(kind, expected, messages):
    seen = Counter(message.origin for message in messages)
    yield from (f"no {kind} for {origin}" for origin in sorted(expected - seen.keys()))
    yield from (f"a {kind} for {origin} is unwanted" for origin in sorted(seen.keys() - expected))
    yield from (f"the {kind} for {origin} is repeated" for origin in seen if seen[origin] > 1)


def _order(results):
    """With each result there once, this makes the last one for an id that of its last input."""
    histories = defaultdict(list)
    for message in results:
        histories[message.key].append(message)
    for key, history in histories.items():
        origins = [message.origin for message in history]
        if origins != sorted(origins) or len({message.partition for message in history}) > 1:
            yield f"the results for {key} are out of order"


def _contents(ledger, results, pipelines):
    """A result equals what one bundle gives in process, so no two bundles had a hand in it."""
    by_bundle = defaultdict(list)
    for message in results:
        sent = ledger[message.origin]
        if message.key != sent.id.encode() or (message.value is None) != sent.deletion:
            yield f"the result for {message.origin} has the wrong key or kind"
        elif not sent.deletion:
            by_bundle[json.loads(message.value)["model"]].append(message)
    for bundle_id, messages in by_bundle.items():
        records = (json.loads(ledger[message.origin].value) for message in messages)
        for message, wanted in zip(messages, pipelines[bundle_id].stream(records), strict=True):
            if message.value != msgspec.json.encode(wanted):
                yield f"the result for {message.origin} is not what bundle {bundle_id} predicts"
