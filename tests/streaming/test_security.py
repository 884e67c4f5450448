"""TLS and SASL against a real broker that demands them."""

import shutil
import subprocess

import pytest
from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from deploy.local.kafka import local_broker
from meshstream.feeder.feeding import feed
from meshstream.serving.children import running
from meshstream.steps import STEPS
from meshstream_shared.errors import MeshstreamError, OutageError
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.kafka_fixtures import environment, fresh_settings, require_kafka
from tests.support.other_client import read, wait_until_drained

PASSWORD = "correct-horse-battery"
LOGIN = {"kafka_username": "indexer", "kafka_password": PASSWORD}
MODULES = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A self-signed certificate for 127.0.0.1, which the broker and its clients both use."""
    if not shutil.which("openssl"):
        pytest.skip("making a certificate needs `openssl`")
    folder = tmp_path_factory.mktemp("tls")
    command = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days 2 -subj /CN=test"
    subprocess.run(
        ["openssl", *command.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    (folder / "both").write_text((folder / "key").read_text() + (folder / "cert").read_text())
    return folder


@pytest.fixture(scope="module")
def secured(pem):
    require_kafka()
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": pem / "both",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": pem / "cert",
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
    }
    for listener in ("sasl_ssl", "sasl_plaintext"):
        properties |= {
            f"listener.name.{listener}.plain.sasl.jaas.config": (
                f'{MODULES}.plain.PlainLoginModule required user_indexer="{PASSWORD}";'
            ),
            f"listener.name.{listener}.scram-sha-512.sasl.jaas.config": (
                f"{MODULES}.scram.ScramLoginModule required;"
            ),
        }
    with local_broker(["SSL", "SASL_SSL", "SASL_PLAINTEXT"], properties) as broker:
        admin = AdminClient({"bootstrap.servers": broker.address})
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        change = UserScramCredentialUpsertion("indexer", scram, PASSWORD.encode())
        admin.alter_user_scram_credentials([change])["indexer"].result()
        del admin
        yield broker


def settings_for(secured, pem, listener, **options):
    files = {name: pem / value for name, value in options.items() if name.endswith("_file")}
    return fresh_settings(secured.addresses[listener], **options | files)


TRUST = {"kafka_ca_file": "cert"}


@pytest.mark.parametrize(
    ("listener", "options"),
    [
        ("SSL", TRUST | {"kafka_cert_file": "cert", "kafka_key_file": "key"}),
        ("SASL_SSL", TRUST | LOGIN),
        ("SASL_SSL", TRUST | LOGIN | {"kafka_sasl_mechanism": "SCRAM-SHA-512"}),
        ("SASL_PLAINTEXT", LOGIN | {"kafka_tls": False}),
    ],
)
async def test_each_way_in_works(secured, pem, listener, options):
    settings = settings_for(secured, pem, listener, **options)
    assert feed(settings, corpus.citations(3)) == {"new": 3}


@pytest.mark.parametrize(
    ("listener", "options", "cause"),
    [
        ("SASL_SSL", TRUST | LOGIN | {"kafka_password": "wrong"}, "Authentication failed"),
        ("SASL_SSL", LOGIN, "certificate verify failed"),
        ("SSL", TRUST, "over SSL"),
        ("SSL", {}, "over PLAINTEXT"),
        # A password is not sent in the clear unless that is asked for.
        ("SASL_PLAINTEXT", LOGIN, "over SASL_SSL"),
        ("SASL_SSL", {"kafka_username": "indexer"}, "Set both"),
    ],
)
async def test_a_refusal_names_its_cause_and_no_secret(secured, pem, listener, options, cause):
    with pytest.raises(MeshstreamError, match=cause) as raised:
        feed(settings_for(secured, pem, listener, **options), [])
    assert PASSWORD not in str(raised.value)


async def test_a_certificate_for_another_host_is_refused(secured, pem):
    settings = settings_for(secured, pem, "SASL_SSL", **TRUST | LOGIN)
    # The same address, under a name that the certificate does not list.
    settings.broker = settings.broker.replace("127.0.0.1", "127.1")
    with pytest.raises(OutageError, match="Hostname mismatch"):
        feed(settings, [])


def test_a_worker_commits_over_sasl_and_tls_and_logs_no_password(secured, pem, bundle):
    settings = settings_for(
        secured, pem, "SASL_SSL", **TRUST | LOGIN, model=str(bundle), log_level="debug"
    )
    variables = {
        "MESHSTREAM_KAFKA_USERNAME": "indexer",
        "MESHSTREAM_KAFKA_PASSWORD": PASSWORD,
        "MESHSTREAM_KAFKA_CA_FILE": str(pem / "cert"),
    }
    inside = settings.model_copy(update={"broker": secured.address})
    with running(settings, "tokenizer") as services:
        meshstream("feed", "-", stdin='{"pmid": 1}', env=environment(settings) | variables)
        wait_until_drained(inside, STEPS[:1])
        assert PASSWORD not in services.log()
    assert [message.key for message in read(inside, "tokenized")] == [b"1"]
