import json

import msgspec
import pytest
from typer.testing import CliRunner

from meshstream.cli import app
from meshstream.evaluation.record_scores import record_scores
from meshstream_shared.intake import to_record
from meshstream_shared.records import Evidence, Heading, Mentions, SupplementaryConcept, Term
from tests.support.corpus import ASTHMA, GOUT, VOCABULARY, write_jsonl
from tests.support.formats import enriched, heading

BLOOD, URINE = Term("Q000097", "blood", 0.75), Term("Q000652", "urine", 0.5)
RESULT = enriched(
    headings=[
        Heading(GOUT, "Gout", 0.9, False, Evidence([], []), True, 0.8, [BLOOD, URINE]),
        Heading(ASTHMA, "Asthma", 0.6, False, Evidence([], []), False, 0.1, [BLOOD]),
    ],
    study_types=[Term("D016454", "Review", 0.9)],
    supplementary_concepts=[SupplementaryConcept("C900001", "inventamab", 0.7, Mentions([]))],
)
BY_UI = {
    "id": "1",
    "mesh": [GOUT, ASTHMA],
    "major": [GOUT, ASTHMA],
    "qualifiers": {GOUT: ["Q000097", "radiography"], ASTHMA: ["Q000652"]},
    "publication_types": ["D016428", "D016454", "D002363"],
    "supplementary": ["C900001", "C900002"],
}
BY_NAME = {
    "id": "1",
    "mesh": ["Podagra", "Asthma"],
    "major": ["Podagra", "asthma"],
    "qualifiers": {"Podagra": ["Blood", "radiography"], "Asthma": ["urine"]},
    "publication_types": ["Journal Article", "review", "Case Reports"],
    "supplementary": ["Inventamab", "Aspirin", "another"],
}


def counts(scores):
    keys = ("citations", "right", "predicted", "gold")
    return {name: tuple(part[key] for key in keys) for name, part in scores.items()}


@pytest.mark.parametrize("gold", [BY_UI, BY_NAME])
def test_each_part_is_scored_alike_by_ui_and_by_name(gold):
    scores = record_scores([to_record(gold)], [RESULT], VOCABULARY)
    assert counts(scores) == {
        "major_topics": (1, 1, 1, 2),
        "subheadings": (1, 1, 3, 3),
        "study_types": (1, 1, 1, 2),
        "supplementary_concepts": (1, 1, 1, 2),
    }
    assert scores["major_topics"]["f_interval"] == pytest.approx((2 / 3, 2 / 3))
    assert scores["major_topics"]["calibration_error"] == pytest.approx(0.2)


def test_an_unknown_answer_is_not_scored_and_an_empty_one_is():
    gold = [{"id": "1"}, {"id": "2", "major": []}, {"id": "unpredicted", "major": [GOUT]}]
    results = [RESULT, msgspec.structs.replace(RESULT, id="2")]
    scores = record_scores(map(to_record, gold), results, VOCABULARY)
    assert counts(scores) == {"major_topics": (2, 0, 1, 1)}


def test_what_a_model_does_not_predict_is_left_out():
    result = enriched(headings=[heading(GOUT, "Gout")], study_types=[])
    scores = record_scores([to_record(BY_UI)], [result], VOCABULARY)
    assert counts(scores) == {"study_types": (1, 0, 0, 2)}
    assert scores["study_types"]["calibration_error"] is None


def test_the_command_scores_a_file_after_its_cut(tmp_path, vocabulary_file):
    (tmp_path / "out").write_bytes(msgspec.json.encode(RESULT))
    command = [
        *("evaluate", str(write_jsonl(tmp_path / "gold.jsonl", [BY_NAME])), "--limit", "1"),
        *("--predictions", str(tmp_path / "out"), "--vocabulary", str(vocabulary_file)),
    ]
    scores = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert (scores["subheadings"]["predicted"], scores["subheadings"]["f"]) == (2, 0.4)
    text = CliRunner().invoke(app, command).stdout
    (row,) = (line for line in text.splitlines() if "subheading pairs" in line)
    assert "0.400 to 0.400" in row
    assert "| Supplementary concepts " in text
