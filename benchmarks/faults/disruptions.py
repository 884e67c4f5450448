"""What can be done to a trial. Each strikes while records are in flight, and then heals."""

import os
import time
from signal import SIGCONT, SIGSTOP, SIGTERM

from benchmarks.faults.cluster_view import wait_until_dropped
from tests.support.other_client import wait_for


def bounce_broker(trial, index, how):
    """Clean on SIGTERM, and otherwise hard. The other two must carry the load meanwhile."""
    broker = trial.cluster.brokers[index]
    with trial.striking():
        if how == SIGTERM:
            broker.stop()
        else:
            broker.kill()
        wait_until_dropped(trial.cluster, broker)
        trial.wait_for_answers()
        broker.start()


def freeze_broker(trial, index):
    """Its connections stay open and silent, as when a network is cut."""
    broker = trial.cluster.brokers[index]
    with trial.striking():
        broker.pause()
        wait_until_dropped(trial.cluster, broker)
        trial.wait_for_answers()
        broker.resume()


def kill_every_broker(trial):
    brokers = trial.cluster.brokers
    with trial.striking():
        for broker in brokers:
            broker.kill()
        for broker in brokers:
            broker.launch()
        for broker in brokers:
            broker.wait_until_started()


def bounce_worker(trial, stage, how):
    """The supervisor is left to notice and to start another."""
    pid = trial.worker_pid(stage)
    with trial.striking(stage):
        os.kill(pid, how)
        wait_for(lambda: (stage, pid) not in trial.services.addresses())
        trial.services.wait_until_ready()


def freeze_worker(trial, stage):
    """A new replica takes its work over. Then it wakes, and carries on as if nothing had."""
    pid = trial.worker_pid(stage)
    with trial.striking(stage):
        os.kill(pid, SIGSTOP)
        try:
            trial.start_replica(stage).wait_until_ready()
            trial.wait_for_answers()
        finally:
            os.kill(pid, SIGCONT)


def add_replica(trial, stage):
    with trial.striking(stage):
        trial.start_replica(stage).wait_until_ready()


def remove_replica(trial, stage, how):
    replica = trial.replicas.pop(stage).process
    with trial.striking(stage):
        replica.send_signal(how)
        wait_for(lambda: replica.poll() is not None)


def roll_out(trial, bundle):
    trial.make_current(bundle)
    bounce_worker(trial, "tokenizer", SIGTERM)


def kill_search_server(trial, server, seconds):
    with trial.striking("neighbor-finder"):
        server.kill()
        time.sleep(seconds)
        server.start()
