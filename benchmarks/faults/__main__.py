"""Every fault in turn, on 20,000 citations. Prints the verdict, and fails on any breach.

python -m benchmarks.faults [--search elasticsearch|opensearch|none]
"""

import argparse
import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from signal import SIGKILL, SIGTERM

from benchmarks.faults.trial import run_trial
from deploy.local.search import local_search
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.model_fixtures import TRAINING_SIZE, train_small


def faults(new_bundle, server):
    return [
        ("end_worker", "tokenizer", SIGKILL),
        ("end_worker", "svm-scorer", SIGTERM),
        ("add_replica", "ranker"),
        ("pause_worker", "ranker"),
        ("end_worker", "neighbor-finder", SIGKILL),
        ("add_replica", "malignancy-tagger"),
        ("kill_broker", 15),
        ("pause_worker", "malignancy-tagger"),
        ("remove_replica", "ranker", SIGKILL),
        *([("kill_server", server, 60)] if server else []),
        ("roll_out", new_bundle),
        ("add_replica", "tokenizer"),
        ("pause_worker", "tokenizer"),
        ("end_worker", "prc-fetcher", SIGKILL),
        ("end_worker", "malignancy-tagger", SIGKILL),
        ("remove_replica", "malignancy-tagger", SIGTERM),
        ("kill_broker", 1),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--citations", type=int, default=20_000)
    parser.add_argument("--search", default="elasticsearch")
    parser.add_argument("--log", type=Path, help="Keep the services' log in this file.")
    chosen = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        old, new = train_small(scratch / "old"), train_small(scratch / "new", recipe="paper")
        server, settings = None, {}
        if chosen.search != "none":
            server = stack.enter_context(local_search(chosen.search))
            settings = {"search_url": server.url, "search_engine": server.engine}
            indexed = corpus.write_jsonl(scratch / "corpus.jsonl", corpus.records(TRAINING_SIZE))
            meshstream("index", indexed, "--model", old, env=server.environment())
        (models := scratch / "models").mkdir()
        verdict = run_trial(models, old, chosen.citations, faults(new, server), **settings)
    log = verdict.pop("log")
    if chosen.log:
        chosen.log.write_text(log)
    print(json.dumps(verdict, indent=2))
    sys.exit(bool(verdict["breaches"]))


if __name__ == "__main__":
    main()
