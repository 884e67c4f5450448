"""Positions as they stand in the ledgers and in the bookmarks topic, which keep them for ever."""

import json
from pathlib import Path

import pytest
from msgspec.structs import asdict

from meshstream_shared.streaming.bookmarks import decode_bookmark
from meshstream_shared.streaming.ledger import decode_entry

FOLDER = Path(__file__).parent


@pytest.mark.parametrize(
    ("name", "decode"),
    [("ledger-entry-1.json", decode_entry), ("bookmark-1.json", decode_bookmark)],
)
def test_a_stored_position_is_read_whole(name, decode):
    stored = (FOLDER / name).read_bytes()
    assert asdict(decode(stored)).items() >= json.loads(stored).items()


def test_a_bookmark_keeps_its_key():
    """Under another key, the stored one would never be replaced, and would hold up trimming."""
    bookmark = decode_bookmark((FOLDER / "bookmark-1.json").read_bytes())
    assert bookmark.key == b"indexer citations.indexed 2"
