"""A running pipeline under load, and the things that can be done to it."""

import json
import os
import shutil
import signal
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

from benchmarks.faults.verifier import breaches
from benchmarks.faults.workload import Sender, inputs
from deploy.local.kafka import local_broker
from meshstream import Pipeline
from meshstream.serving.children import running
from meshstream.serving.services import STAGES
from meshstream_shared.bundle import Bundle
from meshstream_shared.settings import load_settings
from tests.support.other_client import PATIENCE_SECONDS, read, wait_for, wait_until_drained

SESSION_SECONDS = 3


class Trial:
    """Each fault strikes while a share of the inputs is being sent."""

    def __init__(self, stack, folder, bundle, citations, faults, settings):
        self._stack = stack
        self._folder = folder
        self._bundles = []
        self._share = 1 / (2 * faults + 1)
        self.replicas = {}
        self.broker = stack.enter_context(local_broker())
        self._make_current(bundle)
        self.settings = load_settings(
            broker=self.broker.address,
            model=str(folder / "current"),
            session_seconds=SESSION_SECONDS,
            **settings,
        )
        self.services = stack.enter_context(running(self.settings, "all"))
        self._sender = Sender(self.settings, inputs(citations))

    @contextmanager
    def _under_load(self, seconds=1):
        """Send, strike in the wake of the last burst, and send on."""
        self._sender.send(self._share * 0.7, 0.5)
        self._sender.send(self._share * 0.3, 0.03)
        yield
        self._sender.send(self._share, seconds)

    def _pid(self, stage):
        self.services.wait_until_ready()
        return next(pid for name, pid in self.services.addresses() if name == stage)

    def end_worker(self, stage, how):
        """The supervisor is left to notice and to start another."""
        pid = self._pid(stage)
        with self._under_load():
            os.kill(pid, how)
        wait_for(lambda: (stage, pid) not in self.services.addresses())

    def add_replica(self, stage):
        with self._under_load():
            self.replicas[stage] = self._stack.enter_context(running(self.settings, stage))

    def remove_replica(self, stage, how):
        replica = self.replicas.pop(stage).process
        with self._under_load():
            replica.send_signal(how)
        replica.wait()

    def pause_worker(self, stage):
        """Freeze it until its replica has done its work, then let it carry on as if nothing had."""
        pid = self._pid(stage)
        try:
            with self._under_load(SESSION_SECONDS):
                os.kill(pid, signal.SIGSTOP)
            wait_until_drained(self.settings, [STAGES[stage]])
        finally:
            os.kill(pid, signal.SIGCONT)

    def kill_broker(self, seconds):
        self.services.wait_until_ready()
        with self._under_load(seconds):
            self.broker.kill()
        self.broker.start()

    def kill_server(self, server, seconds):
        self.services.wait_until_ready()
        with self._under_load(seconds):
            server.kill()
        server.start()

    def roll_out(self, bundle):
        self._make_current(bundle)
        self.end_worker("tokenizer", signal.SIGTERM)
        self.services.wait_until_ready()

    def _make_current(self, bundle):
        copy = shutil.copytree(bundle, self._folder / Bundle(bundle).id)
        self._bundles.append(copy)
        (self._folder / "next").symlink_to(copy)
        (self._folder / "next").replace(self._folder / "current")

    def verdict(self, patience):
        """Send the rest, wait for a lag of zero, and account for every input."""
        self._sender.finish()
        started = time.monotonic()
        wait_until_drained(self.settings, seconds=patience)
        settled = time.monotonic() - started
        enriched, letters = read(self.settings, "enriched"), read(self.settings, "dead-letters")
        pipelines = {
            Bundle(path).id: Pipeline(Bundle(path), self.settings) for path in self._bundles
        }
        return {
            "inputs": len(self._sender.ledger),
            "results": len(enriched),
            "tombstones": sum(message.value is None for message in enriched),
            "dead_letters": len(letters),
            "by_bundle": Counter(
                json.loads(each.value)["model"] for each in enriched if each.value
            ),
            "seconds_to_zero_lag": round(settled, 1),
            "breaches": breaches(self._sender.ledger, enriched, letters, pipelines),
        }


def run_trial(folder, bundle, citations, faults, **settings):
    """Apply each fault, a Trial method's name and its arguments, and return the verdict."""
    with ExitStack() as stack:
        trial = Trial(stack, folder, bundle, citations, len(faults), settings)
        try:
            for name, *arguments in faults:
                print(time.strftime("%X"), name, *arguments, flush=True)
                getattr(trial, name)(*arguments)
            return trial.verdict(PATIENCE_SECONDS + citations / 20) | {"log": trial.services.log()}
        except BaseException:
            print(trial.services.log())
            raise
