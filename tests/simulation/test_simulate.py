import json

import pytest
from msgspec.structs import replace

from meshstream.simulation.local import LocalStream
from meshstream.simulation.schedule import run_weeks
from meshstream.simulation.weeks import deal
from meshstream_shared.errors import InputError
from meshstream_shared.intake import decode_record, to_record
from meshstream_shared.records import ANSWER_FIELDS, is_simulated
from meshstream_shared.streaming.messages import encode_input
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.kafka_fixtures import environment

GOLD = corpus.citations(23, first_pmid=9_001)


def test_weeks_are_even_and_in_order_unless_the_file_has_its_own():
    weeks = deal(GOLD, 5, "run")
    assert [len(week.gold) for week in weeks] == [4, 5, 4, 5, 5]
    assert [each for week in weeks for each in week.gold] == GOLD
    own = [
        replace(each, batch="late" if place % 10 else "early") for place, each in enumerate(GOLD)
    ]
    assert [len(week.gold) for week in deal(own, 2, "run")] == [3, 20]
    with pytest.raises(InputError, match="cannot fill 24 weeks"):
        deal(GOLD, 24, "run")


def test_a_released_citation_has_no_answer_and_an_id_that_only_its_run_uses():
    first, second = (deal(GOLD, 1, run)[0].questions() for run in ("first", "second"))
    received = [decode_record(encode_input(each)) for each in first + second]
    assert all(is_simulated(each) and each.mesh is None for each in received)
    assert len({each.id for each in received + GOLD}) == 3 * len(GOLD)


async def test_answers_come_gradually_and_only_after_their_predictions(pipeline):
    predicted, parcels = set(), []

    async def enrich(citations):
        predicted.update(each.id for each in citations)
        return pipeline.enrich(citations)

    def on_answers(answers):
        parcels.append([each.id in predicted and bool(each.mesh) for each in answers])

    await run_weeks(deal(GOLD, 2, "run"), LocalStream(enrich, on_answers), 0.8, lambda _: None)
    assert [len(parcel) for parcel in parcels] == [6, 5, 6, 6]
    assert all(map(all, parcels))


def test_chained_batches_give_table_v_and_submissions_under_the_real_pmids(bundle, tmp_path):
    records = corpus.records(21, first_pmid=9_001)
    named = [r | {"mesh": [corpus.VOCABULARY[ui].name for ui in r["mesh"]]} for r in records]
    gold = corpus.write_jsonl(tmp_path / "gold.jsonl", named)
    out = tmp_path / "out"
    table = meshstream("simulate", gold, "--weeks", 7, "--model", bundle, "--out", out).stdout
    rows = [line.split() for line in table.splitlines()]
    assert ["Batch", "2", "week", "1", "week", "2", "all"] in rows
    assert ["Citations", *"33333", "15"] in rows
    assert float(rows[-1][-1]) > 0.8
    assert len(list(out.iterdir())) == 7
    documents = json.loads((out / "batch-2-week-2.bioasq.json").read_text())["documents"]
    assert [each["pmid"] for each in documents] == [9019, 9020, 9021]


def test_it_gives_up_with_a_remedy_when_no_stage_runs(kafka, tmp_path):
    gold = corpus.write_jsonl(tmp_path / "gold.jsonl", corpus.records(5))
    flags = ["--week-seconds", 0, "--patience", 1, "--out", tmp_path / "out"]
    failed = meshstream("simulate", gold, *flags, env=environment(kafka), status=1)
    assert "meshstream serve all" in failed.stderr


def test_a_question_holds_none_of_the_answers():
    answers = dict.fromkeys(("mesh", "major", "publication_types", "supplementary"), ("A",))
    pairs = {"qualifiers": {"A": ["b"]}, "major_qualifiers": {"A": ["b"]}}
    (week,) = deal([to_record({"pmid": 1, **answers, **pairs})], 1, "run")
    assert all(getattr(week.answers()[0], field) for field in ANSWER_FIELDS)
    assert {getattr(week.questions()[0], field) for field in ANSWER_FIELDS} == {None}
