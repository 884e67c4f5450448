import json

import pytest

from meshstream_shared.streaming.messages import read_input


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
