"""The search kernel, held to the published formulas computed the slow way."""

import math
from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace

from meshstream.neighbor_finder.bm25 import Bm25
from meshstream.prc_fetcher.pmra import Pmra
from meshstream.tokenizer import Tokenizer
from meshstream_shared.search.citations import IndexedCitations
from meshstream_shared.search.index import Index
from meshstream_shared.work import ROW, Work
from tests.support.corpus import VOCABULARY, citations


def tokenized(records):
    return Tokenizer.fit(VOCABULARY, "normalized").process([Work(each) for each in records])


def index_of(corpus, weighting):
    return Index.build(IndexedCitations.of(corpus, VOCABULARY), weighting)


@pytest.fixture(scope="module")
def corpus():
    return tokenized(citations(150))


def bm25(query, document, document_frequency, documents, mean_length):
    norm = 1.2 * (0.25 + 0.75 * document.total() / mean_length)
    return sum(
        math.log(
            1 + (documents - document_frequency[term] + 0.5) / (document_frequency[term] + 0.5)
        )
        * query[term]
        * document[term]
        / (document[term] + norm)
        for term in query & document
    )


def pmra(query, document, document_frequency, documents, mean_length):
    def weight(term, text):
        idf = math.log((documents + 1) / document_frequency[term])
        odds = (0.013 / 0.022) ** (text[term] - 1) * math.exp((0.022 - 0.013) * text.total())
        return math.sqrt(idf) / (1 + odds)

    return sum(weight(term, query) * weight(term, document) for term in query & document)


@pytest.mark.parametrize(("weighting", "formula"), [(Bm25(), bm25), (Pmra(), pmra)])
def test_neighbors_are_the_formulas_best(corpus, weighting, formula):
    texts = {work.citation.id: Counter(weighting.fields.text_of(work).split()) for work in corpus}
    document_frequency = Counter(term for text in texts.values() for term in text)
    mean_length = sum(text.total() for text in texts.values()) / len(texts)
    queries = tokenized(citations(5, first_pmid=900))
    found = index_of(corpus, weighting).search(queries, weighting, 6)
    for query, near in zip(queries, found, strict=True):
        terms = Counter(weighting.fields.text_of(query).split())
        plain = {
            key: formula(terms, texts[key], document_frequency, 150, mean_length) for key in texts
        }
        assert near.ids == sorted(plain, key=plain.get, reverse=True)[:6]
        ratios = [score / plain[key] for key, score in zip(near.ids, near.scores, strict=True)]
        assert ratios == pytest.approx([ratios[0]] * 6, rel=1e-3)
        assert 0 < near.scores[-1] <= near.scores[0] < 1


def test_neighbors_bring_their_headings(corpus):
    [near] = index_of(corpus, Bm25()).search(corpus[:1], Bm25(), 2)
    mesh = [corpus[int(pmid) - 1].citation.mesh for pmid in near.ids]
    assert near.sizes == [len(each) for each in mesh]
    rows = np.frombuffer(near.rows, ROW)
    assert [VOCABULARY.descriptors[row].ui for row in rows] == mesh[0] + mesh[1]


@pytest.mark.parametrize(
    "disguise",
    [
        lambda c: replace(c, title="Revised", abstract=c.abstract + " More was added."),
        lambda c: replace(c, id="other", pmid=None),
        lambda c: replace(c, id="other", pmid=None, title=f"[{c.title.lower()}].", abstract=""),
        lambda c: replace(c, id="other", pmid=None, title="", abstract=f" {c.abstract}\n"),
    ],
    ids=["same id", "same text", "title alone", "abstract alone"],
)
def test_a_citation_is_never_its_own_neighbor(corpus, disguise):
    query = tokenized([disguise(corpus[7].citation)])
    [near] = index_of(corpus, Bm25()).search(query, Bm25(), 150)
    assert len(near.ids) > 20
    assert corpus[7].citation.id not in near.ids


def test_an_id_comes_back_whatever_it_holds(corpus):
    ids = ["a\nb", "ÿ", "名 前", "z"]
    twins = [replace(corpus[0], citation=replace(corpus[0].citation, id=key)) for key in ids]
    query = replace(corpus[1], abstract_terms=corpus[0].abstract_terms + " extra")
    wordless = replace(corpus[2], title_terms="", abstract_terms="")
    index = index_of(twins, Bm25())
    assert [near.ids for near in index.search([wordless, query], Bm25(), 9)] == [[], sorted(ids)]
    assert index.search([wordless], Bm25(), 9)[0].ids == []


def test_ties_go_to_the_lower_id(corpus):
    twins = [replace(corpus[0], citation=replace(corpus[0].citation, id=key)) for key in "cab"]
    query = replace(corpus[1], abstract_terms=corpus[0].abstract_terms + " extra")
    [near] = index_of(twins, Bm25()).search([query], Bm25(), 2)
    assert near.ids == ["a", "b"]
