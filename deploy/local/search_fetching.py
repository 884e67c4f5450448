"""Fetches Elasticsearch from Maven and OpenSearch from conda-forge, once."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

ELASTICSEARCH_VERSION = "8.19.4"
OPENSEARCH_VERSION = "3.5.0"
# Elastic's build for testing plugins: the real server with security, less the optional modules.
ELASTICSEARCH_ZIP = "org.elasticsearch.distribution.integ-test-zip:elasticsearch"
COPY_ARTIFACT = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
TOOLS = {"elasticsearch": ("java", "mvn"), "opensearch": ("micromamba",)}


class SearchServerError(Exception):
    """The server cannot be fetched or started."""


class Installation(NamedTuple):
    home: Path
    java_home: Path


def missing_tool(engine: str) -> str | None:
    """The program that this machine lacks for running that server, if any."""
    return next((tool for tool in TOOLS[engine] if not shutil.which(tool)), None)


def install(engine: str) -> Installation:
    if tool := missing_tool(engine):
        raise SearchServerError(f"A local {engine} needs `{tool}`, which is not on PATH.")
    return _elasticsearch() if engine == "elasticsearch" else _opensearch()


def _elasticsearch() -> Installation:
    home = _cache() / f"elasticsearch-{ELASTICSEARCH_VERSION}"
    if not home.is_dir():
        print("Fetching Elasticsearch with Maven (100 MB, once)", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            artifact = f"-Dartifact={ELASTICSEARCH_ZIP}:{ELASTICSEARCH_VERSION}:zip"
            _run("mvn", "-q", "-B", COPY_ARTIFACT, artifact, f"-DoutputDirectory={scratch}")
            with zipfile.ZipFile(Path(scratch, f"{home.name}.zip")) as archive:
                archive.extractall(scratch)
            for script in Path(scratch, home.name, "bin").iterdir():
                script.chmod(0o755)
            _publish(Path(scratch, home.name), home)
    settings = _run("java", "-XshowSettings:properties", "-version")
    return Installation(home, Path(settings.partition("java.home = ")[2].splitlines()[0]))


def _opensearch() -> Installation:
    prefix = _cache() / f"opensearch-{OPENSEARCH_VERSION}"
    if not prefix.is_dir():
        print("Fetching OpenSearch and its JDK with micromamba (400 MB, once)", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            fetched = Path(scratch, "prefix")
            package = f"opensearch={OPENSEARCH_VERSION}"
            _run("micromamba", "create", "-qy", "-p", str(fetched), "-c", "conda-forge", package)
            (fetched / "libexec/opensearch/plugins").mkdir(exist_ok=True)
            _publish(fetched, prefix)
    return Installation(prefix / "libexec/opensearch", prefix / "lib/jvm")


def _cache() -> Path:
    cache = Path(__file__).resolve().parents[2] / ".cache"
    # Both servers refuse to run as root, and the user that stands in cannot enter root's home.
    if os.geteuid() == 0 and not all(each.stat().st_mode & 0o001 for each in cache.parents):
        cache = Path("/var/cache/meshstream")
    cache.mkdir(exist_ok=True)
    return cache


def _publish(fetched: Path, name: Path) -> None:
    try:
        fetched.rename(name)
    except OSError:
        if not name.is_dir():  # Otherwise a parallel run got there first.
            raise


def _run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    said = done.stdout + done.stderr
    if done.returncode:
        raise SearchServerError(f"{command[0]} failed:\n{said[-3000:]}")
    return said
