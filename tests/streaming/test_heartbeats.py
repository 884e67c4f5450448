import asyncio
import threading

from deploy.local.kafka import free_ports
from meshstream_shared.bundle import Bundle
from meshstream_shared.runtime.metrics import ServiceMetrics
from meshstream_shared.streaming.heartbeats import beating, open_roster, roll_call
from tests.support.kafka_fixtures import fresh_settings
from tests.support.other_client import wait_for


async def heard(roster, service, condition):
    async with asyncio.timeout(120):
        while not condition(beats := roster.running(service)):
            await roster.listen(0.2)
    return beats


async def test_a_worker_tells_its_state_and_its_bundle_until_it_is_killed(kafka, serve, bundle):
    async with open_roster(kafka) as roster:
        services = serve("tokenizer", model=bundle, wait=False)
        await heard(roster, "tokenizer", lambda beats: beats and beats[0].obstacle)
        (beat,) = await heard(roster, "tokenizer", lambda beats: beats and not beats[0].obstacle)
        assert beat.model == Bundle(bundle).id
        assert await roll_call(kafka, "tokenizer") == [beat]
        services.process.kill()
        await heard(roster, "tokenizer", lambda beats: not beats)


async def test_a_heartbeat_carries_its_own_service_s_lag(kafka):
    ServiceMetrics("behind").lag.set(12_345)
    ServiceMetrics("other").lag.set(1)
    async with open_roster(kafka) as roster:
        with beating("behind", kafka):
            (beat,) = await heard(roster, "behind", bool)
    assert beat.lag == 12_345


def test_a_missing_broker_neither_raises_nor_keeps_the_thread():
    with beating("ranker", fresh_settings(f"127.0.0.1:{free_ports(1)[0]}")):
        (thread,) = [each for each in threading.enumerate() if each.name == "heartbeats"]
    wait_for(lambda: not thread.is_alive())
