"""The Live page in a browser, while a broker and its services are paused, stopped and stuck."""

import json
import re
import signal
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from deploy.local.kafka import free_ports, local_broker
from meshstream.serving.children import running
from meshstream.steps import STEPS
from meshstream_shared.bundle import Bundle
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.gateway_fixtures import client_of
from tests.support.kafka_fixtures import environment, fresh_settings, require_kafka
from tests.support.other_client import read, send, wait_for

NAMES = [step.name for step in STEPS]
KEEPING_UP = "All are keeping up."


class Stack:
    """Every service as a process of its own, on a broker that may be paused."""

    def __init__(self, held, broker, bundle):
        (port,) = free_ports(1)
        self.broker = broker
        self.settings = fresh_settings(broker.address, port=port, input_partitions=2, partitions=1)
        self.client = held.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120)
        )
        self.services = {}
        self._held = held
        self._bundle = bundle
        self._sent = 0

    def start(self, name, **settings):
        model = {} if name == "gateway" else {"model": str(self._bundle)}
        chosen = self.settings.model_copy(update=model | settings)
        self.services[name] = self._held.enter_context(running(chosen, name, wait=False))

    def stop(self, name, how=signal.SIGTERM):
        process = self.services.pop(name).process
        process.send_signal(how)
        process.wait()

    def send(self, count):
        records = corpus.records(count, first_pmid=20_001 + self._sent)
        self._sent += count
        send(self.settings, [(str(each["pmid"]), json.dumps(each)) for each in records])
        return records

    def until(self, condition):
        """The first current snapshot of which that is true."""

        def met():
            try:
                live = self.client.get("/v1/live").json()
            except httpx.TransportError:
                return None
            live["stages"] = {each["name"]: each for each in live["stages"]}
            return not live["trouble"] and condition(live) and live

        return wait_for(met)

    def settled(self):
        """Start what is missing, and wait until all that was sent has its result."""
        for name in {*NAMES, "scoreboard", "gateway"} - self.services.keys():
            self.start(name)
        inputs = len(read(self.settings, "new")) if self._sent else 0

        def is_settled(live):
            stages, due = live["stages"].values(), inputs
            for stage in stages:
                if (stage["state"], stage["lag"], stage["taken"]) != ("running", 0, due):
                    return False
                due -= stage["errors"]
            return live["scoreboard"]["state"] == "running"

        return self.until(is_settled)


@pytest.fixture(scope="module")
def whole_stack(bundle):
    require_kafka()
    with local_broker() as broker, ExitStack() as held:
        stack = Stack(held, broker, bundle)
        stack.settled()
        stack.send(20)
        yield stack


@pytest.fixture
def stack(whole_stack):
    whole_stack.settled()
    return whole_stack


@pytest.fixture
def page(stack, visit):
    opened = visit(stack.client, "live")
    expect(opened.locator("#verdict")).to_have_text(KEEPING_UP)
    return opened


@contextmanager
def paused(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def tile(page, name):
    return page.locator("#tiles .card", has=page.locator("dt", has_text=name))


def assert_unknown_within_five_seconds(page):
    # The page's own timers keep their order however busy the machine is.
    verdict = page.evaluate(
        "new Promise(done => setTimeout(() => done(verdict.textContent), 5000))"
    )
    assert verdict == "Unknown."
    expect(tile(page, "Waiting")).to_contain_text(re.compile(r"Unknown\s*was 0, \d+ s ago"))
    expect(page.locator(".stage.unknown")).to_have_count(len(STEPS))


def test_a_paused_broker_is_unknown_leaves_a_gap_and_spoils_no_count(stack, page):
    before = stack.until(lambda live: live["throughput"])
    with paused(stack.broker.process):
        assert_unknown_within_five_seconds(page)
        expect(page.locator("#trouble")).to_contain_text(
            f"Kafka at {stack.broker.address} is not answering."
        )
        (monitor,) = stack.services["gateway"].addresses().values()
        assert "waiting_records{" not in httpx.get(f"{monitor}/metrics", trust_env=False).text
        wait_for(lambda: stack.client.get("/v1/live").json()["age_seconds"] > 20)
    woken = stack.until(lambda _: True)
    assert [each["lag"] for each in woken["stages"].values()] == [0] * len(STEPS)
    stack.send(28)
    assert stack.settled()["enriched"] == before["enriched"] + 28
    quiet = stack.until(lambda live: not live["per_second"])
    since = [each for each in quiet["throughput"] if each["time"] > woken["time"]]
    assert sum(each["per_second"] * each["seconds"] for each in since) < 29
    expect(page.locator("#verdict")).to_have_text(KEEPING_UP)
    expect(page.locator("#throughput .gap", has_text="unknown").first).to_be_visible()


def test_bad_messages_are_listed_and_are_no_throughput(stack, page):
    before = stack.until(lambda live: live["throughput"] and not live["per_second"])
    send(stack.settings, [(b"bad", b"<b>not JSON %d</b>" % number) for number in range(50)])
    rates = []

    def all_are_counted(live):
        rates.extend(
            [live["per_second"], *(each["per_second"] for each in live["stages"].values())]
        )
        return live["dead_letter_count"] == before["dead_letter_count"] + 50

    stack.until(all_are_counted)
    after = stack.settled()
    assert not any(rates)
    assert after["stages"]["tokenizer"]["errors"] == before["stages"]["tokenizer"]["errors"] + 50
    letters = read(stack.settings, "dead-letters")
    expect(page.locator("#letter-count")).to_contain_text(f"The last 8 of {len(letters)} ")
    newest = page.locator("#letters li").first
    expect(newest).to_contain_text("<b>not JSON 49</b>")
    expect(newest).to_contain_text("input partition {}, offset {} ".format(*letters[-1].origin))


def test_a_trickle_behind_a_stopped_stage_is_counted_exactly(stack, page):
    stack.stop("ranker")
    for sent in range(1, 6):
        stack.send(1)
        live = stack.until(lambda live, sent=sent: live["stages"]["ranker"]["lag"] >= sent)
        assert live["stages"]["ranker"]["lag"] == sent
    expect(page.locator("#verdict")).to_have_text("Not running: Ranker.")
    expect(tile(page, "Waiting").locator(".figure")).to_have_text("5 in all stages")
    (monitor,) = stack.services["gateway"].addresses().values()
    metrics = httpx.get(f"{monitor}/metrics", trust_env=False).text
    assert 'meshstream_stage_waiting_records{service="ranker"} 5.0' in metrics


def test_a_deleted_citation_leaves_the_latest_and_is_not_counted_as_enriched(stack, page):
    before = stack.settled()["enriched"]
    (record,) = stack.send(1)
    listed = page.locator(f"#latest [title^='{record['pmid']}:']")
    expect(listed).to_have_count(1)
    send(stack.settings, [(str(record["pmid"]), None)])
    expect(listed).to_have_count(0)
    assert stack.settled()["enriched"] == before + 1


def test_a_stuck_stage_gives_its_reason_and_its_dead_letters_score_as_in_simulate(
    stack, page, paper_bundle, tmp_path
):
    lost = Bundle(paper_bundle).id
    # A second tokenizer stamps one partition's records with a bundle that no other stage has.
    with running(stack.settings.model_copy(update={"model": str(paper_bundle)}), "tokenizer"):
        stack.send(20)
        expect(page.locator("#verdict")).to_have_text("Stuck: SVM scorer.")
        expect(page.locator("#reasons")).to_contain_text(f"stamped with bundle {lost}")
        stack.stop("svm-scorer")
        stack.start("svm-scorer", lost_bundle=lost)
        gold = corpus.write_jsonl(tmp_path / "gold.jsonl", corpus.records(60, first_pmid=9_001))
        flags = ["--weeks", 2, "--week-seconds", 0, "--out", tmp_path / "out", "--json"]
        done = meshstream("simulate", gold, *flags, env=environment(stack.settings), status=1)
    run = json.loads(done.stdout)
    assert 0 < run["failed"] < 60
    expect(tile(page, f"Micro-F of simulation {run['run']}")).to_contain_text(
        f"{run['micro_f']:.3f} on 60 citations, {run['failed']} dead letters among them"
    )
    weeks = stack.settled()["scores"]["standings"][0]["weeks"]
    assert [each["micro_f"] for each in weeks] == [each["micro_f"] for each in run["weeks"]]


def test_a_stopped_scoreboards_score_is_marked_as_old(stack, page):
    score = tile(page, "Micro-F of")
    expect(score).not_to_contain_text("Old")
    stack.stop("scoreboard", signal.SIGKILL)
    expect(score).to_contain_text(re.compile("Old, as of .* The scoreboard is not running"))


def test_a_paused_or_killed_gateway_is_unknown_and_its_totals_outlive_it(stack, page):
    before = stack.settled()
    with paused(stack.services["gateway"].process):
        assert_unknown_within_five_seconds(page)
        expect(page.locator("#trouble")).to_contain_text("The gateway does not answer")
    expect(page.locator("#verdict")).to_have_text(KEEPING_UP)
    stack.stop("gateway", signal.SIGKILL)
    assert_unknown_within_five_seconds(page)
    stack.send(3)
    after = stack.settled()
    assert after["enriched"] == before["enriched"] + 3
    assert after["dead_letter_count"] == before["dead_letter_count"]
    expect(tile(page, "Enriched").locator(".figure")).to_contain_text(f"{after['enriched']} by")


def test_before_kafka_first_answers_nothing_is_known(visit):
    settings = fresh_settings(f"127.0.0.1:{free_ports(1)[0]}", port=0)
    with running(settings, "gateway", wait=False) as services:
        wait_for(lambda: "Cannot reach Kafka" in services.log())
        with client_of(services) as client:
            page = visit(client, "live")
        expect(page.locator("#verdict")).to_have_text("Not known yet.")
        expect(page.locator("#trouble")).to_contain_text("has not answered yet")
        expect(page.locator("#live-view")).not_to_contain_text(re.compile("Errno|running|None"))


def test_a_slow_stage_and_a_scoreboard_that_is_behind_are_named(visit):
    """The gateway has no broker, so its snapshot is given these two states on the way."""
    score = {"predicted": 1, "scored": 1, "micro_f": 0.5}
    standing = {"run": None, "overall": score, "weeks": [], "headings": [], "malignancies": []}

    def answer(route):
        live = route.fetch().json() | {"trouble": None, "age_seconds": 0, "enriched": 1}
        live["scores"] = {"standings": [standing]}
        live["scoreboard"] = {"state": "slow", "reason": "Up to 5,000 records wait."}
        for stage in live["stages"]:
            stage["state"] = "running"
        live["stages"][0] |= {"state": "slow", "reason": "A record has been next for 70 s."}
        route.fulfill(json=live)

    settings = fresh_settings(f"127.0.0.1:{free_ports(1)[0]}", port=0)
    with running(settings, "gateway", wait=False) as services:
        wait_for(lambda: "Cannot reach Kafka" in services.log())
        with client_of(services) as client:
            page = visit(client, "live")
        page.route(re.compile("/v1/live"), answer)
        expect(page.locator("#verdict")).to_have_text("Slow: Tokenizer.")
        expect(page.locator("#reasons")).to_contain_text("next for 70 s")
        expect(tile(page, "Micro-F of")).to_contain_text(
            "still catching up. The scoreboard is behind. Up to 5,000 records wait."
        )
        page.unroute_all(behavior="wait")
