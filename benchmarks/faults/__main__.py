"""Apache Kafka's own transaction test, applied to the six stages. Fails on any breach.

Like its transactions_test.py: three brokers, 100,000 messages, clean and hard bounces of each
broker and each worker, and a read-committed reader throughout. It adds frozen processes, replicas,
a new bundle, outages of the whole cluster and the search server, revisions, deletions and bad
messages.
"""

import argparse
import json
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from signal import SIGKILL, SIGTERM

from benchmarks.faults import disruptions
from benchmarks.faults.trial import run_trial
from deploy.local.search import local_search
from meshstream.serving.services import STAGES
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.model_fixtures import TRAINING_SIZE, train_small

_BREACHES_SHOWN = 20


def full_plan(new_bundle, server):
    clean_and_hard = (SIGTERM, SIGKILL)
    return [
        *((disruptions.bounce_broker, index, how) for how in clean_and_hard for index in range(3)),
        *((disruptions.bounce_worker, stage, how) for how in clean_and_hard for stage in STAGES),
        (disruptions.roll_out, new_bundle),
        (disruptions.add_replica, "ranker"),
        (disruptions.freeze_worker, "malignancy-tagger"),
        (disruptions.freeze_worker, "tokenizer"),
        (disruptions.freeze_broker, 0),
        (disruptions.kill_every_broker,),
        (disruptions.remove_replica, "ranker", SIGKILL),
        (disruptions.remove_replica, "malignancy-tagger", SIGTERM),
        *([(disruptions.kill_search_server, server, 60)] if server else []),
    ]


def _arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    engines = ["elasticsearch", "opensearch", "none"]
    parser.add_argument("--search", choices=engines, default=engines[0])
    parser.add_argument("--minutes", type=int, default=60, help="Give up after this long.")
    parser.add_argument("--log", type=Path, help="Keep the services' log in this file.")
    return parser.parse_args()


def _stop_after(minutes):
    """Both signals unwind the stack, which stops every process that the trial started."""
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"No verdict after {minutes} minutes."))
    signal.signal(SIGTERM, signal.default_int_handler)
    signal.alarm(minutes * 60)


def main():
    chosen = _arguments()
    _stop_after(chosen.minutes)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # The default recipe's terms can search an index of the paper's, and not the reverse.
        old, new = train_small(scratch / "old", recipe="paper"), train_small(scratch / "new")
        server, settings = None, {}
        if chosen.search != "none":
            server = stack.enter_context(local_search(chosen.search))
            settings = {"search_url": server.url, "search_engine": server.engine}
            indexed = corpus.write_jsonl(scratch / "corpus.jsonl", corpus.records(TRAINING_SIZE))
            meshstream("index", indexed, "--model", old, env=server.environment())
        (models := scratch / "models").mkdir()
        log = stack.enter_context((chosen.log or scratch / "log").open("w"))
        verdict = run_trial(models, old, chosen.messages, full_plan(new, server), log, **settings)
    breaches = verdict["breaches"]
    print(json.dumps(verdict | {"breaches": len(breaches)}, indent=2))
    sys.exit("\n".join(breaches[:_BREACHES_SHOWN]) or None)


if __name__ == "__main__":
    main()
