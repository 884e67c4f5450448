"""The six stages on three brokers, with a sender before them and a reader behind."""

import json
import shutil
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from signal import Signals
from typing import NamedTuple

from confluent_kafka import KafkaException

from benchmarks.faults.cluster_view import postpone_compaction, wait_until_in_sync
from benchmarks.faults.reader import LiveReader
from benchmarks.faults.verifier import Output, breaches, wrong_totals
from benchmarks.faults.workload import Sender, inputs
from deploy.local.kafka_cluster import local_cluster
from meshstream import Pipeline
from meshstream.serving.children import running
from meshstream.serving.services import STAGES
from meshstream_shared.bundle import Bundle
from meshstream_shared.settings import load_settings
from meshstream_shared.streaming.topics import DEAD_LETTERS, ENRICHED, ledger_of, topic_name
from tests.support.other_client import PATIENCE_SECONDS, Lag, read, wait_for, wait_until_drained

SESSION_SECONDS = 3
# Transaction markers have offsets too, so a smaller lag may hold no record.
_BUSY_LAG = 20
_BURSTS_TO_CATCH_A_STAGE = 5


class Strike(NamedTuple):
    in_flight: int
    """Inputs that the cluster had acknowledged and the reader had no answer for."""
    stage_lag: int
    """Offsets that the stage which was aimed at had yet to commit."""
    seconds: float
    """From the strike until all was healed and every input sent by then was answered."""


class Trial:
    def __init__(self, stack, folder, bundle, messages, strikes, log, settings):
        self._stack = stack
        self._log = log
        self._folder = folder
        self._bundles = []
        self._planned_strikes = strikes
        self.strikes = []
        self.replicas = {}
        self.cluster = stack.enter_context(local_cluster())
        self.make_current(bundle)
        self._settings = load_settings(
            broker=self.cluster.address,
            model=str(folder / "current"),
            session_seconds=SESSION_SECONDS,
            **settings,
        )
        self.services = self._serve("all")
        self.services.wait_until_ready()
        postpone_compaction(self._settings, topic_name(self._settings, ENRICHED))
        self._reader = stack.enter_context(LiveReader().following(self._settings))
        self._sender = Sender(self._settings, inputs(messages))
        self._lag = Lag(self._settings)

    def _serve(self, name):
        services = self._stack.enter_context(running(self._settings, name, wait=False))
        self._stack.callback(lambda: self._log.write(services.log()))
        return services

    def start_replica(self, stage):
        self.replicas[stage] = self._serve(stage)
        return self.replicas[stage]

    def worker_pid(self, stage):
        self.services.wait_until_ready()
        return next(pid for name, pid in self.services.addresses() if name == stage)

    def make_current(self, bundle):
        copy = shutil.copytree(bundle, self._folder / Bundle(bundle).id)
        self._bundles.append(copy)
        (self._folder / "next").symlink_to(copy)
        (self._folder / "next").replace(self._folder / "current")

    @contextmanager
    def striking(self, stage="svm-scorer"):
        """Enter when that stage is at work, send on throughout, and leave when all has healed."""
        # One share is kept for after the last strike.
        share = len(self._sender.unsent) // (self._planned_strikes - len(self.strikes) + 1)
        stage_lag = self._send_until_busy(STAGES[stage], share // 2)
        in_flight, started = self._in_flight(), time.monotonic()
        with self._sender.trickling(share // 2):
            yield
            wait_until_in_sync(self.cluster)
            self.wait_for_answers()
        self.strikes.append(Strike(in_flight, stage_lag, round(time.monotonic() - started, 1)))

    def _send_until_busy(self, step, burst):
        """Return the stage's lag, or 0 if every burst slipped past it unseen."""
        for _ in range(_BURSTS_TO_CATCH_A_STAGE):
            self._sender.burst(burst)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while self._in_flight() > 0:
                assert time.monotonic() < deadline, f"nothing reaches {step.name}"
                with suppress(KafkaException):
                    if (lag := self._lag(step)) >= _BUSY_LAG and self._in_flight() > 0:
                        return lag
                time.sleep(0.01)
        return 0

    def _in_flight(self):
        return len(self._sender.acknowledged) - len(self._reader.answered)

    def wait_for_answers(self):
        """Return once every input that is acknowledged by now has a result or a dead letter."""
        waiting = set(self._sender.acknowledged)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while remaining := waiting - self._reader.answered:
            if len(remaining) < len(waiting):
                waiting, deadline = remaining, time.monotonic() + PATIENCE_SECONDS
            lost = f"{len(waiting)} inputs get no answer, of which the first is {min(waiting)}"
            assert time.monotonic() < deadline, lost
            time.sleep(0.1)

    def verdict(self):
        """Send the rest, wait until nothing more can come, and account for every input."""
        self._sender.burst(len(self._sender.unsent))
        self.wait_for_answers()
        wait_until_drained(self._settings)
        sent, live = self._sender.acknowledged, self._reader.output
        final = Output(read(self._settings, ENRICHED), read(self._settings, DEAD_LETTERS))
        wait_for(lambda: sum(map(len, live)) >= sum(map(len, final)))
        ledgers = {stage: read(self._settings, ledger_of(stage)) for stage in STAGES}
        pipelines = {
            Bundle(path).id: Pipeline(Bundle(path), self._settings) for path in self._bundles
        }
        idle = [
            f"disruption {number} fell on an idle pipeline"
            for number, strike in enumerate(self.strikes, 1)
            if strike.in_flight <= 0 or not strike.stage_lag
        ]
        return {
            "inputs": len(sent),
            "results": len(final.enriched),
            "tombstones": sum(message.value is None for message in final.enriched),
            "dead_letters": len(final.dead_letters),
            "by_bundle": Counter(
                json.loads(each.value)["model"] for each in final.enriched if each.value
            ),
            "disruptions": len(self.strikes),
            "fewest_in_flight": min(strike.in_flight for strike in self.strikes),
            "longest_disruption_seconds": max(strike.seconds for strike in self.strikes),
            "breaches": [
                *idle,
                *breaches(sent, live, final, pipelines),
                *wrong_totals(sent, ledgers),
            ],
        }


def run_trial(folder, bundle, messages, plan, log, **settings):
    """Apply each disruption of the plan, a function and its arguments, and return the verdict.

    The services' logs are written to `log`, an open file, however the trial ends.
    """
    with ExitStack() as stack:
        trial = Trial(stack, folder, bundle, messages, len(plan), log, settings)
        for disrupt, *arguments in plan:
            print(time.strftime("%X"), disrupt.__name__, *_words(arguments), file=sys.stderr)
            disrupt(trial, *arguments)
            print("        ", trial.strikes[-1], file=sys.stderr)
        return trial.verdict()


def _words(arguments):
    plain = (each for each in arguments if isinstance(each, str | int))
    return [each.name if isinstance(each, Signals) else each for each in plain]
