"""A mention's links, behavior and negation."""

import pytest

from meshstream.malignancy_tagger.behavior import behavior_of
from meshstream.malignancy_tagger.linking import Linker, link_index
from meshstream.malignancy_tagger.negation import is_negated
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.mesh.vocabulary import Descriptor
from meshstream_shared.records import Citation


@pytest.mark.parametrize(
    ("name", "uis"),
    [
        ("Breast Tumours", "D001943"),
        ("cancer of the breast", "D001943"),
        ("acute myeloid leukaemias", "D015470"),
        ("gastric adenocarcinoma", "D013274"),
        ("carcinoma of the ovaries", "D010051"),
        ("advanced non–small-cell lung cancer", "D002289"),
        ("nonsmall cell lung carcinoma", "D002289"),
        ("small cell lung cancer", "D055752"),
        ("non-Hodgkin's lymphomas", "D008228"),
        ("Hodgkin’s lymphoma", "D006689"),
        ("non-melanoma skin cancer", "D012878"),
        ("melanoma tumors", "D008545"),
        ("solid tumors", "D009369"),
        ("breast and ovarian cancer", "D001943 D010051"),
        ("breast and/or ovarian cancers", "D001943 D010051"),
        ("cancers of the stomach, lung, or breast", "D013274 D008175 D001943"),
        ("lung and head and neck cancers", "D008175 D006258"),
        ("acute and chronic myeloid leukemia", "D015470 D015464"),
        ("primary and metastatic melanoma", "D008545"),
        ("small cell and non-small cell lung cancers", "D055752 D002289"),
        ("nonmetastatic tumors", "D009369"),
        ("Müllerian cancer", ""),
        ("fibromyxolipoma", ""),
    ],
)
def test_links(neoplasms_file, name, uis):
    assert Linker(link_index(read_vocabulary(neoplasms_file))).link(name) == uis.split()


def test_links_follow_a_words_sense():
    names = {"D1": "Carcinoma", "D2": "Carcinoma, Transitional Cell", "D3": "Cervical Neoplasms"}
    linker = Linker(link_index(Descriptor(ui, name, ("C04",)) for ui, name in names.items()))
    assert linker.link("urothelial carcinoma") == ["D2"]
    assert linker.link("cervical tumors") == ["D3"]
    assert linker.link("cervical spine tumors") == []


@pytest.mark.parametrize(
    ("name", "behavior"),
    [
        *((name, "malignant") for name in ("breast cancer", "Wilms tumor", "glioblastomas")),
        *((name, "malignant") for name in ("carcinoma of the lung", "Hodgkin's disease")),
        *((name, "malignant") for name in ("malignant schwannoma", "melanoma tumors")),
        *((name, "benign") for name in ("lipoma", "uterine leiomyomas", "pituitary adenoma")),
        *((name, "benign") for name in ("osteoblastoma", "non-malignant tumors", "adenolymphoma")),
        *((name, "unspecified") for name in ("tumor", "brain neoplasms", "teratoma")),
        ("adenomas and carcinomas", "unspecified"),
    ],
)
def test_behavior_by_name(tagger, name, behavior):
    assert behavior_of(name, tagger.model.lexicon.terms) == behavior


@pytest.mark.parametrize(
    ("text", "behavior"),
    [
        ("Twelve benign breast tumors were removed.", "benign"),
        ("Twelve malignant ovarian tumors were removed.", "malignant"),
        ("We compared benign and malignant tumors.", "unspecified"),
        ("The course was benign, but tumors recurred.", "unspecified"),
        ("Patients with DLBCL were treated.", "malignant"),
    ],
)
def test_behavior_in_context(tagger, text, behavior):
    (mention,) = tagger.tag(Citation(id="1", title=text, abstract=""))
    assert mention.behavior == behavior


def negated(marked):
    return is_negated(marked.replace("[", "").replace("]", ""), *span(marked))


def span(marked):
    return marked.index("["), marked.index("]") - 1


@pytest.mark.parametrize(
    "marked",
    [
        "There was no evidence of [malignancy].",
        "NO EVIDENCE OF [MALIGNANCY] AT BIOPSY",
        "There was no clinical or radiological evidence of recurrent [cancer].",
        "The biopsy was negative for [carcinoma].",
        "Controls were women without [breast cancer].",
        "Controls had no personal or family history of [cancer].",
        "No [tumors] were found in the controls.",
        "No [tumor] recurrence was seen.",
        "We saw no dysplasia, [adenoma], or carcinoma.",
        "We saw no dysplasia, adenoma, or [carcinoma].",
        "There were no signs of infection or [malignancy].",
        "Neither adenoma nor [carcinoma] was present.",
        "None of the patients developed [lymphoma].",
        "No patient developed [leukemia].",
        "The mice did not develop [tumors].",
        "Imaging did not reveal any [tumor].",
        "[Malignancy] was ruled out.",
        "A biopsy ruled out [malignancy].",
        "Evidence of [cancer] was not found.",
        "We enrolled 170 [cancer]-free controls.",
        "They remained free of [melanoma].",
        "The scan didn't show a [tumor].",
        "She denied any history of [cancer].",
        "There was no evidence of either [lymphoma] or leukemia.",
        "There is no evidence to suggest [malignancy].",
        "Lack of evidence of [malignancy] led to observation.",
        "Work-up for occult [malignancy] was negative.",
        "Controls were men without hepatocellular carcinoma ([HCC]).",
        "Gastric cancer ([GC]) was ruled out.",
        "[Non-tumor] tissue was sampled.",
        "Patients with no [cancer] showed lower levels.",
        "No [tumor] had recurred at two years.",
        "In the absence of [malignancy], we wait.",
    ],
)
def test_negated(marked):
    assert negated(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "There was no difference in [breast cancer] mortality.",
        "No association with [lung cancer] was found.",
        "There is no cure for [glioblastoma].",
        "No drug prevents [melanoma].",
        "No effective [cancer] therapy exists.",
        "No [tumor] regression was seen.",
        "There was no fever, but [lymphoma] was found.",
        "Without treatment, [leukemia] is fatal.",
        "Without surgery [gastric cancer] is fatal.",
        "He had no pain. [Carcinoma] was diagnosed.",
        "Patients with or without [cancer] were enrolled.",
        "Patients with [cancer] were excluded.",
        "[Malignancy] could not be ruled out.",
        "A biopsy is needed to rule out [malignancy].",
        "We have not ruled out [lymphoma].",
        "Not only [breast cancer] is affected.",
        "The mutation in [melanoma] was not found.",
        "[Tumor]-free survival was longer.",
        "No [tumor] expressed HER2.",
        "No [carcinomas] were positive for keratin.",
        "Neither [glioma] nor melanoma cells expressed it.",
        "Neither glioma nor [melanoma] cells expressed it.",
        "No other [cancer] has such a poor prognosis.",
        "Two [tumors] were excluded from the analysis.",
        "Cancers other than [melanoma] were excluded.",
        "The absence of [tumor] infiltrating lymphocytes was bad.",
        "Patients with gastric cancer ([GC]) were excluded.",
        "NO inhibits [tumor] cells.",
        "Receptor-negative [breast cancer] recurs.",
        "She had [carcinoma] without metastases.",
    ],
)
def test_not_negated(marked):
    assert not negated(marked)
