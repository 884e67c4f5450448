from itertools import islice

import pytest

from benchmarks.synthetic import WORD, Growth, synthetic
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.formats.reading import read_records


def test_citations_are_new_and_the_vocabulary_grows_by_heaps_law(reference):
    real = list(islice(read_records([reference / "data/medline/train-1.jsonl.gz"]), 300))
    made = list(synthetic(real, read_vocabulary(reference / "data/mesh/mesh-2024.tsv.gz"), 3))
    assert len({each["id"] for each in made}) == 900
    assert len({each["abstract"] for each in made} - {each.abstract for each in real}) > 800

    words = Growth(WORD.findall(f"{each.title} {each.abstract}") for each in real)
    distinct = {word for x in made for word in WORD.findall(f"{x['title']} {x['abstract']}")}
    assert len(distinct) == pytest.approx(len(words.counts) * 3**words.exponent, rel=0.02)
    labels = [ui for each in made for ui in each["mesh"]]
    assert len(labels) == pytest.approx(3 * sum(len(each.mesh) for each in real), rel=0.01)
    assert len(set(labels)) > 1.5 * len({ui for each in real for ui in each.mesh})
