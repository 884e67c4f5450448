"""What the manual lists, against the code."""

import json
import re

import jsonschema
import msgspec
import pytest
import typer

from meshstream.cli import app
from meshstream_shared.intake import to_record
from meshstream_shared.records import Enriched
from meshstream_shared.schemas import write_schemas
from meshstream_shared.settings import Settings
from tests.support import corpus
from tests.support.formats import written
from tests.support.manual import PAGES, blocks
from tests.support.reference import ROOT

REFERENCE_PAGE = (ROOT / "docs/commands.md").read_text()


def schema(name):
    document = json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(document)
    return jsonschema.Draft202012Validator(document)


def leaves(command):
    children = getattr(command, "commands", {}).values()
    return [leaf for child in children for leaf in leaves(child)] or [command]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_the_published_schemas_are_the_codes(tmp_path):
    write_schemas(tmp_path)
    published = {path.name: path.read_text() for path in ROOT.glob("docs/schemas/*")}
    assert published == {path.name: path.read_text() for path in tmp_path.iterdir()}


def test_real_records_fit_the_schemas_and_wrong_ones_do_not(pipeline):
    inputs = [*corpus.records(5), {"pmid": 1, "deleted": True}, {"title": "Melanoma"}]
    outputs = json.loads(written(pipeline.stream(inputs, explain=True), "json"))
    assert all(map(schema("input").is_valid, inputs))
    assert all(map(schema("output").is_valid, outputs))
    assert not any(map(schema("input").is_valid, [{}, {"title": 1}, {"pmid": "1", "mesh": [1]}]))
    assert not any(map(schema("output").is_valid, [inputs[0], outputs[0] | {"headings": [{}]}]))


def test_the_records_that_the_manual_shows_are_valid():
    citation, deletion, result = (json.loads(code) for _, code in blocks("json"))
    assert to_record(citation).id == to_record(deletion).id
    record = msgspec.convert(result, Enriched)
    (mention,) = record.malignancies
    assert record.title[mention.start : mention.end] == mention.text


def test_every_command_is_listed_and_its_help_has_an_example():
    root = typer.main.get_command(app)
    assert set(re.findall(r"^\| `([a-z-]+)` \|", REFERENCE_PAGE, re.M)) >= set(root.commands)
    assert [each.name for each in leaves(root) if "meshstream " not in (each.epilog or "")] == []


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `([A-Z_]+)` \| (.*?) \|", REFERENCE_PAGE, re.MULTILINE))
    assert set(listed) == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if not field.default_factory:
            default = "" if field.default in (None, []) else f"`{field.default}`"
            assert listed[name.upper()].lower() == default.lower()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
