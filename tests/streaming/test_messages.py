import json

import pytest

from meshstream_shared.streaming.messages import read_input
from tests.support.other_client import read, send, wait_for


@pytest.mark.parametrize(
    ("field", "spelling"),
    [
        *(("pmid", each) for each in ("1", " 1\n", "PMID: 1", "pmid1", "1.0", "1,234", "'1")),
        ("pmid", "https://pubmed.ncbi.nlm.nih.gov/1/"),
        *(("doi", each) for each in ("10.1/A", "doi: 10.1/a", "https://doi.org/10.1/a%3Cb")),
        *(("id", each) for each in ("007", "trial 7", "PMID: none", "3.1E+07", "doi: pending")),
    ],
)
def test_a_tombstone_s_key_names_the_record_that_was_spelled_alike(field, spelling):
    citation = read_input(None, json.dumps({field: spelling, "title": "Gout"}).encode())
    assert read_input(spelling.encode(), None).id == citation.id


def test_the_tokenizer_hands_a_tombstone_on_under_its_record_s_id(kafka, serve, bundle):
    serve("tokenizer", model=bundle)
    send(kafka, [(b"PMID: 1", None), (b"doi:10.1/a", None)])
    wait_for(lambda: len(read(kafka, "tokenized")) == 2)
    handed_on = {message.key: message.value for message in read(kafka, "tokenized")}
    assert handed_on == {b"1": None, b"10.1/a": None}
