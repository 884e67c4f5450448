"""Holds what was read to what was sent. `inputs` are by their partition and offset."""

import json
from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

import msgspec


class Output(NamedTuple):
    """The two topics' messages, as one reader got them."""

    enriched: list
    dead_letters: list


def breaches(inputs, live, final, pipelines):
    """Every way in which the delivery promise was broken. `pipelines` are by bundle id.

    `live` was read while the pipeline ran, and `final` after it had finished.
    """
    found = [f"live read: {breach}" for breach in _delivery(inputs, live)]
    found += [f"final read: {breach}" for breach in _delivery(inputs, final)]
    found += [
        f"the live and the final read of {topic} differ"
        for topic, first, second in zip(Output._fields, live, final, strict=True)
        if _by_partition(first) != _by_partition(second)
    ]
    # The reads are equal or already in breach, so predicting for one of them is enough.
    return [*found, *_contents(inputs, final, pipelines)]


def wrong_totals(inputs, ledgers):
    """Where a stage's totals differ from the true counts. `ledgers` are by stage, in order."""
    bad = sum(not sent.id for sent in inputs.values())
    deletions = sum(sent.deletion for sent in inputs.values())
    for place, (stage, messages) in enumerate(ledgers.items()):
        # The first stage sets every bad message aside, and the others never see one.
        true = {
            "taken": len(inputs) - bad if place else len(inputs),
            "deletions": deletions,
            "dead_letters": 0 if place else bad,
        }
        latest = {message.partition: json.loads(message.value) for message in messages}
        for name, count in true.items():
            if (total := sum(entry[name] for entry in latest.values())) != count:
                yield f"the ledger of {stage} has {name} = {total}, and the truth is {count}"


def _by_partition(messages):
    return sorted(messages, key=attrgetter("partition"))


def _delivery(inputs, output):
    good = {origin for origin, sent in inputs.items() if sent.id}
    yield from _accounting("result", good, output.enriched)
    yield from _accounting("dead letter", inputs.keys() - good, output.dead_letters)
    yield from _order(output.enriched)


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


def _contents(inputs, output, pipelines):
    """A result equals what one bundle gives in process, so no two bundles had a hand in it."""
    for letter in output.dead_letters:
        if letter.origin in inputs and letter.value != inputs[letter.origin].value:
            yield f"the dead letter for {letter.origin} does not hold its input"
    by_bundle = defaultdict(list)
    for message in output.enriched:
        sent = inputs.get(message.origin)
        if not sent or not sent.id:
            continue  # It is reported as unwanted.
        if message.key != sent.id.encode() or (message.value is None) != sent.deletion:
            yield f"the result for {message.origin} has the wrong key or kind"
        elif not sent.deletion:
            by_bundle[json.loads(message.value)["model"]].append(message)
    for bundle_id, messages in by_bundle.items():
        records = (json.loads(inputs[message.origin].value) for message in messages)
        for message, wanted in zip(messages, pipelines[bundle_id].stream(records), strict=True):
            if message.value != msgspec.json.encode(wanted):
                yield f"the result for {message.origin} is not what bundle {bundle_id} predicts"
