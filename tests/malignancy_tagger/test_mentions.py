"""What the shipped model finds in sentences written for these tests."""

import json
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream.malignancy_tagger import words
from meshstream.malignancy_tagger.concepts.table import shipped_table
from meshstream.malignancy_tagger.finding.sentences import SentenceFilter
from meshstream.malignancy_tagger.finding.word_scan import WordScan
from meshstream_shared.formats.mesh import read_vocabulary
from meshstream_shared.records import MAX_TEXT_CHARACTERS, Citation
from meshstream_shared.work import Work


def cite(abstract="", title=""):
    return Citation(id="1", title=title, abstract=abstract)


@pytest.mark.parametrize(
    "marked",
    [
        "Tamoxifen slowed the growth of [breast cancer] cells.",
        "The risk of [breast and ovarian cancer] was raised.",
        "We studied patients with [lung, colon, and prostate cancers].",
        "A man with [carcinoma of the rectum] was treated.",
        "Both [leukaemias] and [lymphomas] were seen.",
        "Patients with [mycosis fungoides] or [pleomorphic adenoma] were treated.",
        "Children with [Wilms’ tumour] or [non‑Hodgkin lymphoma] were enrolled.",
        "Survival in [small\u00a0cell lung can\u00adcer] is poor.",
        "RADIOTHERAPY FOR [CARCINOMA OF THE CERVIX] IN ALL PATIENTS",
        "SURGERY FOR [GASTRIC CANCER] AND [MALIGNANT MELANOMA]",
        "Outcomes of [Hepatocellular Carcinoma] After Resection",
        "Osimertinib is approved for [NSCLC] but not for [AML].",
        "Most had [non-papillary renal cell carcinoma].",
        "Tumor necrosis factor and tumour necrosis factor-alpha were measured.",
        "Patients with glaucoma, a subdural hematoma or a granuloma in the stroma were in a coma.",
        "The National Cancer Institute and the American Cancer Society funded work in Oklahoma.",
        "Data came from The Cancer Genome Atlas and the Dana-Farber Cancer Institute.",
        "Leukemia inhibitory factor was expressed from Rous sarcoma virus.",
        "Kaposi's sarcoma-associated herpesvirus (KSHV) persists. KSHV infects B cells.",
        "The genome of Kaposi sarcoma herpes virus was sequenced.",
        "Kirsten rat sarcoma (KRAS) is a GTPase. KRAS binds RAF.",
        "Patients with Paget's disease of bone or hemochromatosis were seen.",
        "[Small cell lung cancer] ([SCLC]) recurs. [SCLCs] respond, and [SCLC]-like cells grow.",
        "In [follicular lymphoma] ([FL]), grading matters. FLT3 is normal in [FL].",
        "We studied [prostate cancer] ([CaP]). Men with [CaP] were older.",
        "[B-cell non-Hodgkin lymphoma] ([B-NHL]) is common. [B-NHL] was treated.",
        "Smoking raised the risk of [ovarian cancer] (OR, 1.4). The OR rose with age.",
        "A [hemolymphangioma] and a [pituitary macroadenoma] were removed.",
        "[Tumor]-associated macrophages (TAMs) abound. TAMs were counted.",
        "[Prostate cancer] ([Pca]) is common. [Pca] recurs.",
        "Anaplastic lymphoma kinase, Wilms' tumor 1 (WT1) and cancer antigen 125 rose. WT1 fell.",
        "[Basal and squamous cell carcinomas] were excised.",
        "[Hodgkin and non-Hodgkin lymphomas] were pooled.",
        "It is expressed in T cells and [B-cell lymphoma].",
        "Benign prostatic hyperplasia and [prostate adenocarcinoma] were compared.",
        # Things that are named after a tumor.
        "The absent in melanoma 2 inflammasome and fused in sarcoma protein were measured.",
        "Breast cancer resistance protein exports the drug, and B-cell lymphoma 2 rose.",
        "Metastasis-associated lung adenocarcinoma transcript 1 rises in sepsis.",
        "Deleted in liver cancer 1 protein and promyelocytic leukemia protein bind.",
        "Mutations in breast cancer type 1 (BRCA1) impair repair. BRCA1 is large.",
        "Prostate cancer antigen 3 (PCA3) is raised in [prostate cancer].",
        "Kirsten rat sarcoma viral oncogene homolog and feline leukemia virus were cloned.",
        "She developed [B-cell lymphoma] 2 years after the graft, and [Wilms tumor] 1.5 years on.",
        "The mean [breast cancer] hospital stay at our cancer center was short.",
        "Seeds of Theobroma were bought in Dodoma.",
        "Basal cell nevus syndrome (BCNS) causes [basal cell carcinomas]. BCNS is rare.",
        "Multiple endocrine neoplasia type 1 and tumor lysis syndrome were seen with [insulinoma].",
        # Abbreviations.
        "[Retinoblastoma] ([RB]) is rare. The RB gene and RB protein were lost in [RB].",
        "The retinoblastoma (Rb) protein binds E2F in [melanoma], and Rb is then lost.",
        "The mGBM was thick in mice, and pNET fibres were spun.",
        "[Tumors of the central nervous system] (CNS) are rare. The CNS was spared.",
        "[Gastric cancer] ([GC]) is common. Advanced [GC] ([AGC]) is fatal, and [AGC] recurs.",
        "Survival is short in [gastrointestinal (GI) cancers].",
        "Anti-GBM disease causes kidney failure.",
        "Anti-GBM disease followed chemotherapy for [melanoma].",
        "Milk SCC rose in cows with mastitis.",
        "Concussions are common in the NHL, and CRC codes detect errors.",
        "Temozolomide prolongs survival in [GBM].",
        "Patients with [HCC] were older.",
        "N(epsilon)-(carboxymethyl)lysine (CML) rose in [leukemia]. CML fell after treatment.",
        "Carboxymethyllysine (CML) rose in [leukemia]. Renal CML fell.",
        "The basement membrane of the glomerulus (GBM) was thin in [melanoma]. The GBM split.",
        "Patients with breast ([BC]) and [ovarian cancer] ([OC]) were seen. [BC] was commoner.",
        "Both acute ([AML]) and [chronic myeloid leukemia] ([CML]) were seen.",
        "Reflux disease (GERD) and [adenocarcinoma] were seen. GERD was commoner.",
        "In [prostate cancer] ([PC]), PC-3 cells grow.",
        # Names that the CRF alone misses or cuts short.
        "JAK2 is mutated in [primary myelofibrosis], [myelofibrosis] and [polycythaemia vera].",
        "We treated [primary central nervous system lymphoma] and [myelodysplastic syndromes].",
        "A [blue naevus] and [Sézary syndrome] were seen.",
        "[Neurofibromatosis type II] and [cancer of unknown primary] were studied.",
        "[Lung small cell carcinoma] and [nonmelanoma skin cancer] were common.",
        "Patients with [colo-rectal cancer] or [gastro-oesophageal cancer] were screened.",
        "Smoking causes [cancers of the lung, bladder and pancreas].",
        "We resected a [carcinoma of the head of the pancreas].",
        "In [cancer of the colon], liver function is normal.",
        "She had [cancer of the breast] and liver cirrhosis.",
        "Patients with [GE junction adenocarcinoma] were treated.",
        "We saw a typical [carcinoid].",
        # Words that were run together.
        "Background[Breast cancer] is common.METHODS[Melanoma] was excised.",
        "Background[Myelofibrosis] is rare.",
        "OBJECTIVE[Mycosis fungoides] is rare. Results[NSCLC] was common.",
        "It is seen in [lymphoma]12 and in [glioma]Results",
        # A metastasis is never a mention.
        "Liver metastases, brain metastasis and lymph node micrometastases were resected.",
        "Lung metastases of [osteosarcoma] and bone metastasis from [prostate cancer] were seen.",
        "The anterior mitral leaflet (AML) was thick. The AML was repaired in [melanoma].",
    ],
)
def test_finds_just_the_bracketed_mentions(tagger, marked):
    text = re.sub(r"[\[\]]", "", marked)
    assert [each.text for each in tagger.tag(cite(text))] == re.findall(r"\[(.+?)\]", marked)


def test_an_abbreviation_means_what_its_citation_defines(tagger):
    found = tagger.tag(
        cite("Gastric cancer (GC) is common. Advanced GC is fatal.", title="Surgery for GC")
    )
    assert [(each.field, each.mesh_uis, each.behavior) for each in found] == [
        (field, ["D013274"], "malignant") for field in ("title", *["abstract"] * 3)
    ]
    assert tagger.tag(cite("Samples were run by GC and mass spectrometry.")) == []


@pytest.mark.parametrize(
    ("text", "ui"),
    [
        ("We studied GC (gastric cancer) in men. GC is common.", "D013274"),
        ("Ovarian carcinoma (Ca) is common. Ca recurs.", "D010051"),
    ],
)
def test_an_abbreviation_is_linked_as_its_whole_long_form(tagger, text, ui):
    assert [each.mesh_uis for each in tagger.tag(cite(text))] == [[ui]] * 3


def test_criteria_for_tumors_are_no_tumor(tagger):
    text = "We used the Response Evaluation Criteria in Solid Tumors (RECIST). RECIST is simple."
    assert "RECIST" not in [each.text for each in tagger.tag(cite(text))]


def test_a_plain_mention_is_surer_than_a_doubtful_one(tagger):
    (plain,) = tagger.tag(cite("Women with breast cancer were enrolled."))
    (doubtful,) = tagger.tag(
        cite("Women with early-onset familial bilateral breast cancer were enrolled.")
    )
    assert 0 < doubtful.score < plain.score <= 1
    assert plain.score > 0.9


PIECES = ["breast cancer", "Leukæmia", "tumor", " (BC) ", "BC", "non-", "no ", " ", "\n", "İ", "ﬁ"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join)


@given(TEXTS, TEXTS)
def test_offsets_hold_for_any_unicode(tagger, title, abstract):
    citation = cite(f"{abstract} Women with breast cancer were seen. {title}", title)
    found = tagger.tag(citation)
    assert found
    for each in found:
        assert citation.text_of(each.field)[each.start : each.end] == each.text != ""
        assert 0 <= each.score <= 1
    for one, following in pairwise(found):
        assert one.field != following.field or one.end <= following.start


@pytest.fixture(scope="module")
def sentences():
    return SentenceFilter(shipped_table().keywords, shipped_table().acronyms)


def test_the_sentence_filter_keeps_offsets_and_only_what_may_name_a_tumor(sentences):
    text = "Gout is common. Women with NSCLC were seen. A woman had aromatic oils. So is a nevus."
    assert sentences.kept(text) == re.sub(
        r"Gout.*?\. |A woman.*?\. ", lambda m: " " * len(m[0]), text
    )
    assert sentences.kept("Gout is common. A chronic syndrome was seen.") == ""


def test_the_sentence_filter_passes_every_name_of_the_table(sentences):
    phrases = (each for each in shipped_table().phrases if each.isascii())
    # A phrase has its acronym in small letters, which no text does.
    acronyms = {each.lower(): each for each in shipped_table().acronyms}
    names = (" ".join(acronyms.get(word, word) for word in each.split()) for each in phrases)
    assert [name for name in names if not sentences.kept(name)] == []


@given(st.lists(st.text("abc", min_size=1, max_size=3), max_size=9), st.text("abc ", max_size=40))
def test_the_compiled_scan_finds_the_words_that_a_set_does(wanted, text):
    found = WordScan(each.encode() for each in wanted).candidates(text.encode())
    assert found == [[*word.span()] for word in re.finditer(r"\w+", text) if word[0] in wanted]


@given(st.lists(st.text("abc", min_size=1, max_size=3), max_size=9), st.text("abcAB ", max_size=40))
def test_the_compiled_scan_finds_the_words_that_hold_a_fragment(fragments, text):
    short_words = " ".join(word[:6] for word in text.split())
    found = WordScan([], [each.encode() for each in fragments]).candidates(short_words.encode())
    assert found == [
        [*word.span()]
        for word in re.finditer(r"\w+", short_words)
        if any(each in word[0].lower() for each in fragments)
    ]


def test_the_hard_cases(tagger, reference):
    mesh = read_vocabulary(reference / "data/mesh/mesh-2024.tsv.gz")
    for case in json.loads((reference / "cases/mentions.json").read_text()):
        found = [
            (each.text, each.negated, [mesh[ui].name for ui in each.mesh_uis])
            for each in tagger.tag(cite(case["text"]))
        ]
        expected = [(each["text"], each["negated"], each["concept"]) for each in case["expected"]]
        assert found == [
            (text, negated, [names] if isinstance(names, str) else names or [])
            for text, negated, names in expected
        ]


@given(st.text(st.characters(max_codepoint=127)))
def test_the_shortcut_for_ascii_cuts_the_same_tokens(text):
    assert [*words.tokens(text), "é"] == words.tokens(f"{text} é")


def test_the_batch_changes_nothing(tagger):
    texts = ["Acute myeloid leukemia (ML) recurs.", "", "ML was 3.", "No glioma was found."] * 12
    batch = [Work(cite(text)) for text in texts]
    assert tagger.process(batch) == [tagger.process([work])[0] for work in batch]


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "(",
        "breast, ",
        "cancers of the lung, ",
        "breast (BC) and ",
        "germ cell tumor (GCT) of the testis (T) GCT ",
        "tumor necrosis factor tumor ",
        "There was no sign of lung cancer (LC) in the other men or women, ",
        "\u0301",
        "-",
    ],
)
def test_the_longest_text_is_tagged_to_its_end(tagger, unit):
    ending = ". Men with melanoma."
    text = unit * ((MAX_TEXT_CHARACTERS - len(ending)) // len(unit)) + ending
    assert tagger.tag(cite(text))[-1].end == len(text) - 1
