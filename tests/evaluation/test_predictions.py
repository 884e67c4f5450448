import json

import pytest

from meshstream.evaluation.cases import Pairing
from meshstream.evaluation.predictions import (
    PredictedHeading,
    PredictedRecord,
    cut,
    read_predictions,
)
from meshstream_shared.errors import InputError
from meshstream_shared.intake import to_record
from tests.support.corpus import ASTHMA, GOUT, VOCABULARY, write_jsonl


def enriched(pmid, ui, **fields):
    return {"pmid": pmid, "headings": [{"ui": ui, "score": 0.5}], **fields}


def heading_scores(path):
    return {key: x.heading_scores() for key, x in read_predictions(path, pytest.fail).items()}


def kept(scores, threshold, limit):
    record = PredictedRecord("1", [PredictedHeading(*pair) for pair in scores.items()])
    return [heading.ui for heading in cut(record, threshold, limit).headings]


def test_revisions_and_deletions_are_applied(tmp_path):
    rows = [
        *(enriched(1, GOUT), enriched(1, ASTHMA)),
        *(enriched(2, ASTHMA, version=2), enriched(2, GOUT)),
        *(enriched(3, GOUT), {"pmid": 3, "deleted": True}),
    ]
    read = heading_scores(write_jsonl(tmp_path / "out.jsonl", rows))
    assert read == {"1": {ASTHMA: 0.5}, "2": {ASTHMA: 0.5}}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_submission_may_name_citations_without_a_pmid(tmp_path, indent):
    documents = [{"labels": [GOUT], "pmid": 1}, {"labels": [], "pmid": "text-1"}]
    path = tmp_path / "submission.json"
    path.write_text(json.dumps({"username": "u", "documents": documents}, indent=indent))
    assert heading_scores(path) == {"1": {GOUT: None}, "text-1": {}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"pmid": 1, "mesh": ["Gout"]}', "neither `headings`"), ("PMID- 1\n", "not JSON")],
)
def test_a_file_without_predictions_is_refused(tmp_path, content, cause):
    (tmp_path / "given").write_text(content)
    with pytest.raises(InputError, match=f"given: .*{cause}"):
        read_predictions(tmp_path / "given", pytest.fail)


def test_a_cut_keeps_the_most_probable():
    assert kept({"a": 0.4, "b": 0.9, "c": 0.5}, 0.5, None) == ["b", "c"]
    assert kept({"a": 0.4, "b": 0.9}, None, 1) == ["b"]
    assert kept({"z": None, "a": None}, None, 1) == ["z"]
    with pytest.raises(InputError, match="needs scores"):
        kept({"a": None}, 0.5, None)


def test_files_with_nothing_to_compare_are_refused():
    with pytest.raises(InputError, match="No gold citation has MeSH"):
        Pairing([to_record({"pmid": 1})])
    with pytest.raises(InputError, match="No prediction has the id"):
        Pairing([to_record({"pmid": 1, "mesh": [GOUT]})]).cases({"2": {}}, VOCABULARY)
