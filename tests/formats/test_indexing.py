"""The indexers' answers besides the headings, from each format that has them."""

import pytest

from meshstream_shared.formats.reading import read_records
from meshstream_shared.intake import MAX_ANSWER_CHARACTERS, MAX_HEADINGS, to_record
from meshstream_shared.records import ANSWER_FIELDS
from tests.support.formats import read

HEADINGS = """<MeshHeadingList>
<MeshHeading><DescriptorName UI="D1" MajorTopicYN="N">Gout</DescriptorName>
 <QualifierName UI="Q1" MajorTopicYN="N">blood</QualifierName>
 <QualifierName UI="Q2" MajorTopicYN="Y">prevention &amp; control</QualifierName></MeshHeading>
<MeshHeading><DescriptorName UI="D2" MajorTopicYN="Y">Toes</DescriptorName></MeshHeading>
<MeshHeading><DescriptorName UI="D3">Water</DescriptorName></MeshHeading></MeshHeadingList>"""
CONCEPTS = """<ChemicalList>
<Chemical><NameOfSubstance UI="D3">Water</NameOfSubstance></Chemical>
<Chemical><NameOfSubstance UI="C1">inventamab</NameOfSubstance></Chemical></ChemicalList>
<SupplMeshList><SupplMeshName Type="Disease" UI="C2">Toe gout</SupplMeshName></SupplMeshList>"""
MEDLINE = """\
PMID- 1
PT  - Journal Article
PT  - Review
RN  - 059QF0KO0R (Water)
RN  - 0 (poly(invented
      acid))
RN  - EC 3.6.1.- (INV1 protein, human)
RN  - 50-00-1 (inventamab)
RN  - Gout (toe type)
NM  - inventamab
MH  - Gout/blood/*prevention &
      control
MH  - *Toes
MH  - Water
"""


def xml(beside):
    return (
        "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><PublicationTypeList>"
        '<PublicationType UI="D016454">Review</PublicationType></PublicationTypeList></Article>'
        f"{beside}</MedlineCitation></PubmedArticle>"
    )


def known(citation):
    answers = {field: getattr(citation, field) for field in ANSWER_FIELDS}
    return {field: value for field, value in answers.items() if value is not None}


def test_pubmed_xml():
    assert known(*read(xml(CONCEPTS + HEADINGS))) == {
        "mesh": ["D1", "D2", "D3"],
        "major": ["D1", "D2"],
        "qualifiers": {"D1": ["blood", "prevention & control"]},
        "major_qualifiers": {"D1": ["prevention & control"]},
        "publication_types": ["Review"],
        "supplementary": ["C1", "C2"],
    }


def test_medline_text():
    assert known(*read(MEDLINE)) == {
        "mesh": ["Gout", "Toes", "Water"],
        "major": ["Gout", "Toes"],
        "qualifiers": {"Gout": ["blood", "prevention & control"]},
        "major_qualifiers": {"Gout": ["prevention & control"]},
        "publication_types": ["Journal Article", "Review"],
        "supplementary": [
            *("poly(invented acid)", "INV1 protein, human", "inventamab", "Gout (toe type)")
        ],
    }


@pytest.mark.parametrize("text", [xml(""), "PMID- 1\nPT  - Journal Article\n"])
def test_a_citation_that_is_not_indexed_yet_has_no_answers(text):
    assert known(*read(text)) == {}


def test_what_nlms_record_lacks_is_empty_and_what_an_extract_lacks_is_unknown():
    whole = known(*read("PMID- 1\nPT  - Letter\nMH  - Gout\n"))
    assert (whole["major"], whole["qualifiers"], whole["supplementary"]) == ([], {}, [])
    assert known(*read("PMID- 1\nMH  - Gout\n")) == {"mesh": ["Gout"]}


def test_json_tells_empty_from_absent():
    given = {"major": [], "qualifiers": {}, "supplementary": ["C1"]}
    assert known(to_record({"pmid": 1, "publication_types": None, **given})) == given


@pytest.mark.parametrize("field", ANSWER_FIELDS[1:])
def test_a_value_that_does_not_fit_costs_only_itself(field):
    long, many = ["a" * (MAX_ANSWER_CHARACTERS + 1)], ["a"] * (MAX_HEADINGS + 1)
    lists = [True, 3, "Biology", [1], [["a"]], ["\ud800"], long, many]
    spread = {str(number): ["a"] for number in range(MAX_HEADINGS)}
    for value in (*lists, *({"D1": each} for each in lists), {1: ["a"]}, spread):
        assert known(to_record({"pmid": 1, "mesh": ["D1"], field: value})) == {"mesh": ["D1"]}


def test_real_records(reference):
    samples = reference / "formats" / "samples"
    (article,) = read_records(samples / "xml" / "efetch-structured-markup.xml")
    assert "C509186" in article.supplementary
    assert all(ui.startswith("C") for ui in article.supplementary)
    exported = list(read_records(samples / "medline" / "pubmed-export-named-ris.ris"))
    for citation in (article, *(each for each in exported if each.mesh)):
        assert set(citation.major_qualifiers) <= set(citation.major) <= set(citation.mesh)
        assert citation.publication_types
