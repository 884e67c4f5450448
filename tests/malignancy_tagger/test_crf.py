"""The fast decoder against CRFsuite itself, and the model's file."""

import gzip

import msgspec
import numpy as np
import pytest

from meshstream.malignancy_tagger import MalignancyTagger, add_to_bundle, crf, decoding, training
from meshstream.malignancy_tagger.features import Attributes, Features
from meshstream.malignancy_tagger.model import FORMAT_VERSION, SHIPPED_MODEL, TAGS, read_model
from meshstream.malignancy_tagger.words import tokens
from meshstream_shared.bundle import Bundle, writing_bundle
from meshstream_shared.errors import BundleError
from meshstream_shared.formats.annotated_corpus import read_corpus
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary
from meshstream_shared.records import Citation
from meshstream_shared.settings import load_settings
from meshstream_shared.work import Work


@pytest.mark.parametrize("domain", [True, False])
def test_the_decoder_gives_crfsuites_tags_and_probabilities(reference, domain, monkeypatch):
    documents = read_corpus([reference / "data/malignancy/cg.dev.pubtator"])
    lexicon = read_model().lexicon if domain else None
    slow = training.fit(documents[:25], lexicon, iterations=25)
    fast = crf.Crf(training.to_model(slow, documents[:25], lexicon))
    attributes = Attributes(Features(lexicon))
    texts = [tokens(each.citation.abstract) for each in documents[25:65]]
    texts.append(tokens("Naïve β-catenin 𝛂 and 😀x in Kaposi’s sarcoma, ﬁbroma or antitumor"))
    paths, viterbi = [], decoding.viterbi
    monkeypatch.setattr(decoding, "viterbi", lambda *a: paths.append(viterbi(*a)) or paths[-1])
    compared = 0
    for words, spans, path in zip(texts, fast.spans(texts), paths, strict=True):
        tags = slow.predict_single(attributes.of(words))
        assert [TAGS[each] for each in path] == list(tags)
        inside = [at for span in spans for at in range(span.first, span.stop)]
        assert inside == [at for at, tag in enumerate(tags) if tag != "O"]
        for first, stop, score in spans:
            marginals = [slow.tagger_.marginal(tags[at], at) for at in range(first, stop)]
            # The joint probability lies within Fréchet's bounds, which meet for one token.
            assert 1 - sum(1 - np.array(marginals)) - 1e-3 <= score <= min(marginals) + 1e-3
        compared += len(spans)
    assert compared > 50


def test_a_full_cache_starts_afresh_with_the_same_results(monkeypatch):
    texts = [tokens("Men with melanoma were seen."), tokens("So were women with breast cancer.")]
    expected = crf.Crf(read_model()).spans(texts)
    monkeypatch.setattr(crf, "CACHED_CHARACTERS", 10)
    small = crf.Crf(read_model())
    assert [small.spans([words])[0] for words in texts * 2] == expected * 2
    assert all(expected)


def test_the_stage_loads_from_a_bundle_that_is_the_same_each_time(tmp_path):
    vocabulary = Vocabulary([Descriptor("D008545", "Melanoma", ("C04.557",))])
    for name in "ab":
        with writing_bundle(tmp_path / name, vocabulary, "best") as writer:
            add_to_bundle(writer, vocabulary)
    assert Bundle(tmp_path / "a").id == Bundle(tmp_path / "b").id
    stage = MalignancyTagger.load(Bundle(tmp_path / "a"), load_settings())
    (work,) = stage.process([Work(Citation(id="1", title="Men with melanomas", abstract=""))])
    assert [(each.text, each.mesh_uis) for each in work.malignancies] == [
        ("melanomas", ["D008545"])
    ]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-100], "is damaged"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "is damaged"),
        (lambda data: b"", "is damaged"),
        (lambda data: b"lCRF", "is not a tagger"),
        (
            lambda data: gzip.compress(
                msgspec.msgpack.encode({"tagger_format": FORMAT_VERSION + 1})
            ),
            "Upgrade meshstream",
        ),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, spoil, message):
    path = tmp_path / "mine.tagger"
    path.write_bytes(spoil(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(BundleError, match=f"mine.tagger .*{message}"):
        read_model(path)
