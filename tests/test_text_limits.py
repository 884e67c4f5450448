"""The longest texts, at their worst, through the six stages and the messages between them."""

import io
import sys

import msgspec
import numpy as np
import pytest

from meshstream.malignancy_tagger.description import MAX_MENTIONS
from meshstream.serving import wire
from meshstream.serving.packing import unpack_work
from meshstream.steps import STEPS
from meshstream.tokenizer.stage import MAX_MATCHES
from meshstream_shared import intake
from meshstream_shared.formats.reading import read_stream
from meshstream_shared.mesh.check_tags import AGED
from meshstream_shared.records import ANSWER_FIELDS, Citation
from meshstream_shared.streaming.topics import ENRICHED
from meshstream_shared.text.forms import WORD, form_of
from meshstream_shared.work import MATCH, Work
from tests.support import corpus
from tests.support.worst_texts import LARGEST_FIELDS, WORST_TEXTS, longest


@pytest.mark.parametrize("text", WORST_TEXTS.values(), ids=WORST_TEXTS)
def test_every_stages_result_fits_in_a_message(pipeline, text):
    citation = intake.to_record({"abstract": text, **LARGEST_FIELDS})
    assert all(getattr(citation, field) for field in ANSWER_FIELDS)
    work = Work(citation)
    for step in STEPS:
        (work,) = pipeline.stages[step.name].process([work])
        message = wire.encode(step.writes, work, pipeline.bundle.manifest.format)
        assert len(message) < 3 << 20
        if step.writes != ENRICHED:
            work = unpack_work(message)
    assert message == msgspec.json.encode(pipeline.annotate(citation))


def test_no_character_swells_a_word_more_than_tenfold():
    letters = filter(WORD.fullmatch, map(chr, range(sys.maxunicode + 1)))
    assert max(len(form_of(letter).encode()) for letter in letters) <= 10


def test_matches_past_the_limit_lose_repeats_and_no_heading(pipeline):
    tokenizer = pipeline.stages["tokenizer"]
    crowded, plain = (
        Work(Citation(id="1", title="", abstract=text))
        for text in (longest("gout ", ending="and asthma at age 70 years"), "gout and gout")
    )
    together = tokenizer.process([plain, crowded, plain])
    assert together == [tokenizer.process([work])[0] for work in (plain, crowded, plain)]
    rows = np.frombuffer(together[1].matches, MATCH)["row"].tolist()
    row_of = pipeline.bundle.vocabulary.row_of
    gout, asthma, aged = (row_of[ui] for ui in (corpus.GOUT, corpus.ASTHMA, AGED))
    assert rows == [gout] * (MAX_MATCHES - 2) + [asthma, aged]


def test_mentions_past_the_limit_lose_repeats_and_no_wording(tagger):
    text = longest("BC ", "We saw breast cancer (BC). ", "and men with melanoma.")
    mentions = tagger.tag({"abstract": text})
    assert len(mentions) == MAX_MENTIONS
    assert (mentions[0].text, mentions[-1].text) == ("breast cancer", "melanoma")
    assert [each.start for each in mentions] == sorted(each.start for each in mentions)


def test_a_doi_is_found_after_a_very_long_identifier():
    record = f"PMID- 1\nTI  - Gout\nAID - {'x' * 1_000_000} [pii]\nAID - 10.1/gout [doi]\n"
    (citation,) = read_stream(io.BytesIO(record.encode()), "export.nbib")
    assert citation.doi == "10.1/gout"
