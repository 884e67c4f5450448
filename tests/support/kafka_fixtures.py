"""A real Kafka broker, shared by a test process, with topics of its own for each test."""

import uuid
from contextlib import ExitStack

import pytest

from deploy.local.kafka import local_broker, missing_tool
from tests.support.quick import skip_if_quick


def require_kafka():
    skip_if_quick("Kafka")
    if tool := missing_tool():
        pytest.skip(f"a Kafka broker needs `{tool}`, which is not installed")


def fresh_settings(broker, **settings):
    """Settings for that broker, under a topic prefix that nothing else uses."""
    from meshstream_shared.settings import load_settings

    return load_settings(broker=broker, topic_prefix=f"t{uuid.uuid4().hex[:10]}", **settings)


def environment(settings):
    """What points a command at the same topics: `meshstream(..., env=environment(settings))`."""
    return {"MESHSTREAM_BROKER": settings.broker, "MESHSTREAM_TOPIC_PREFIX": settings.topic_prefix}


@pytest.fixture(scope="session")
def broker():
    """HOST:PORT of the shared broker. A test that kills a broker starts its own."""
    require_kafka()
    with local_broker() as started:
        yield started.address


@pytest.fixture
def kafka(broker):
    """Settings for the shared broker and this test's own topics."""
    return fresh_settings(broker)


@pytest.fixture
def serve(kafka):
    """`serve("all", model=bundle)` runs services on `kafka`'s topics, and returns once ready."""
    from meshstream.serving.children import running

    with ExitStack() as stack:

        def start(*names, wait=True, **settings):
            chosen = kafka.model_copy(update=settings)
            return stack.enter_context(running(chosen, *names, wait=wait))

        yield start
