"""The filters of `tag`, and its table of papers and concepts."""

import pytest

from meshstream.malignancy_tagger.triage.concept_rows import concept_rows
from meshstream.malignancy_tagger.triage.selection import Selection
from meshstream.malignancy_tagger.triage.summary import summarize, summary_lines
from meshstream.malignancy_tagger.triage.tumor_filter import TumorFilter
from meshstream_shared.errors import MeshstreamError

TITLES = {
    "lusc": "Squamous cell carcinoma of the lung in smokers",
    "luad": "Lung adenocarcinoma in women",
    "lung": "Screening for lung cancer",
    "cesc": "Cervical squamous cell carcinoma and HPV",
    "sarcoma": "Angiosarcoma of the breast after radiation",
    "breast": "Triple-negative breast cancer in men",
    "jaw": "Burkitt lymphoma of the jaw",
    "lipoma": "A giant lipoma",
    "negated": "Smokers with no evidence of lung cancer",
    "none": "Gout in smokers",
}


@pytest.fixture(scope="module")
def papers(tagger):
    return [*tagger.stream({"id": name, "title": title} for name, title in TITLES.items())]


def kept(papers, selection):
    return {each.id for each in papers if selection.keeps(each)}


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        *((each, "lusc") for each in ("LUSC", "lusc", "C3493", "NCIT:C3493", "lung SCC")),
        *((each, "lusc") for each in ("MONDO:0005097", "mondo_0005097", "DOID:3907")),
        *(
            (each, "lusc luad lung")
            for each in ("lung cancer", "LUNG", "D008175", " Lung Tumours ")
        ),
        ("NSCLC", "lusc luad"),
        ("squamous cell carcinoma", "lusc cesc"),
        ("MESH:D002294", "lusc cesc"),
        ("breast cancer", "breast sarcoma"),
        ("breast carcinoma", "breast"),
        ("sarcoma", "sarcoma"),
        ("D007573", "jaw"),
        ("jaw cancer", "jaw"),
        ("LYMPH", "jaw"),
        ("neoplasm", "lusc luad lung cesc sarcoma breast jaw lipoma"),
    ],
)
def test_a_type_is_given_by_name_or_code_and_brings_all_beneath_it(tagger, papers, wanted, ids):
    assert kept(papers, Selection(tumors=TumorFilter(tagger.linker, [wanted]))) == set(ids.split())


@pytest.mark.parametrize(
    ("wanted", "title"),
    [
        ("prostate cancer", "Castration-resistant prostate cancer"),
        ("bladder cancer", "Non-muscle-invasive bladder cancer"),
        ("stomach cancer", "Gastroesophageal junction adenocarcinoma"),
        ("esophageal cancer", "Gastroesophageal junction adenocarcinoma"),
        ("neuroectodermal tumor", "Primitive neuroectodermal tumor"),
    ],
)
def test_a_type_that_mondo_does_not_place_is_beneath_its_kind(tagger, wanted, title):
    paper = tagger.stream([{"id": "1", "title": title}])
    assert kept(paper, Selection(tumors=TumorFilter(tagger.linker, [wanted]))) == {"1"}


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("melanomma", "Did you mean 'Melanoma'"),
        ("left lung cancer", "Did you mean 'Lung Carcinoma'"),
        ("gout", "Give its name, or its code"),
        ("", "is not a tumor type"),
        ("C1", "is not a tumor type"),
        ("D006073", "not one of MeSH 2024's descriptors for a tumor"),
    ],
)
def test_an_unknown_type_is_refused(tagger, wanted, message):
    with pytest.raises(MeshstreamError, match=message):
        TumorFilter(tagger.linker, [wanted])


def test_a_malignancy_is_neither_benign_nor_negated(papers):
    assert kept(papers, Selection(malignancy=True)) == TITLES.keys() - {"lipoma", "negated", "none"}


def test_the_conditions_hold_for_the_same_tumor(tagger):
    abstract = "Unlike lymphoma, melanoma is seen early. We excised 90 melanomas."
    papers = [*tagger.stream([{"id": "1", "title": "Melanoma", "abstract": abstract}])]
    for name, ids in (("melanoma", {"1"}), ("lymphoma", set())):
        assert (
            kept(papers, Selection(central=True, tumors=TumorFilter(tagger.linker, [name]))) == ids
        )


def test_a_citation_with_no_text_cannot_be_ruled_out(tagger):
    assert kept(tagger.stream([{"pmid": "1"}]), Selection(malignancy=True)) == {"1"}


def test_a_row_sums_up_a_concepts_mentions_in_a_papers_last_version(tagger):
    abstract = (
        "Lymphoma was suspected. No sarcoma was found. Gastric cancer (GC) was proven. "
        "A multinodular tumor lay beside the GC."
    )
    records = [
        {"pmid": "1", "title": "Melanoma"},
        {"pmid": "2", "title": "Glioma"},
        {"pmid": "1", "title": "A case of stomach cancer", "abstract": abstract},
        {"pmid": "2", "deleted": True},
    ]
    rows = [*concept_rows(tagger.stream(records), Selection())]
    assert [(each.concept, each.central, each.assertion, each.mentions) for each in rows] == [
        ("Gastric Carcinoma", True, "affirmed", 4),
        ("Lymphoma", False, "hedged", 1),
        ("Sarcoma", False, "negated", 1),
        (None, None, "affirmed", 1),
    ]
    assert rows[0].wordings == ["stomach cancer", "Gastric cancer", "GC"]
    assert rows[0].sentence == "Gastric cancer (GC) was proven."


def test_the_reports_have_only_the_tumors_that_pass(tagger):
    papers = [*tagger.stream([{"id": "1", "title": "Breast and lung cancer, and a lipoma"}])]
    selection = Selection(tumors=TumorFilter(tagger.linker, ["LUNG"]))
    assert [each.concept for each in concept_rows(papers, selection)] == ["Lung Carcinoma"]
    lines = [*summary_lines(summarize(papers, selection))]
    assert lines[0] == "Distinct concepts: 1"
    assert lines[2].split()[3:7] == ["Lung", "Carcinoma", "C4878", "LUNG"]
