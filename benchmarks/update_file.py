"""Feeds one of NLM's update files twice, and holds the topics to the XML after each pass.

python -m benchmarks.update_file pubmed21n1298.xml.gz [--model DIR]
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

from lxml import etree

from benchmarks.workers import broker_and_settings
from meshstream.serving.children import running
from tests.support.commands import meshstream
from tests.support.model_fixtures import train_small
from tests.support.other_client import read, wait_until_drained

DELETED = 0


def expected_versions(path):
    """Each PMID's highest version, and those with headings, read apart from the product."""
    versions, indexed = {}, set()
    tags = ("MedlineCitation", "BookDocument", "DeleteCitation")
    with gzip.open(path) as file:
        for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
            for pmid in element.iterfind("PMID"):
                highest = max(versions.get(pmid.text, 1), int(pmid.get("Version")))
                versions[pmid.text] = DELETED if element.tag == "DeleteCitation" else highest
                if versions[pmid.text] == DELETED or element.find("MeshHeadingList") is not None:
                    indexed.add(pmid.text)
            element.clear()
    return versions, indexed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", help="Default: a small one, trained on invented citations.")
    chosen = parser.parse_args()
    versions, indexed = expected_versions(chosen.file)
    states = []
    with tempfile.TemporaryDirectory() as scratch:
        model = chosen.model or train_small(Path(scratch, "model"))
        with broker_and_settings(model) as (_, settings), running(settings):
            for _ in range(2):
                meshstream("feed", chosen.file, "--also-indexed", "--broker", settings.broker)
                wait_until_drained(settings, seconds=3600)
                states.append(
                    {each.key.decode(): each.value for each in read(settings, "enriched")}
                )
            letters, answers = read(settings, "dead-letters"), read(settings, "indexed")
    found = {
        pmid: json.loads(value).get("version", 1) if value else DELETED
        for pmid, value in states[0].items()
    }
    checks = {
        "each PMID is at its highest version, or deleted": found == versions,
        "the second pass leaves the same state": states[0] == states[1],
        "headings and deletions are in the indexed topic": (
            {each.key.decode() for each in answers} == indexed
        ),
        "there is no dead letter": not letters,
    }
    counts = {
        "current": sum(version != DELETED for version in found.values()),
        "above version 1": sum(version > 1 for version in found.values()),
        "tombstones": sum(version == DELETED for version in found.values()),
        "indexed": len(indexed),
    }
    print(json.dumps(counts | checks, indent=2))
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
