"""A mention's tumor types, its MeSH links and its behavior."""

import pytest

from meshstream.malignancy_tagger import MalignancyTagger
from meshstream.malignancy_tagger.concepts.name_words import key_of
from meshstream.malignancy_tagger.concepts.spelling import Speller
from meshstream.malignancy_tagger.concepts.table import ancestors, shipped_table
from meshstream_shared.mesh.vocabulary import Descriptor
from meshstream_shared.records import TumorConcept
from scripts.shipped_tagger.table.swaps import learnt_swaps


def only_mention(tagger, name):
    (mention,) = tagger.tag({"abstract": f"We reviewed reports on {name} from two hospitals."})
    return mention


def test_a_concept_has_its_name_and_every_code(tagger):
    (mention,) = tagger.tag({"title": "Surgery for lung SCC"})
    assert mention.mesh_uis == ["D002294", "D008175"]
    assert mention.concepts == [
        TumorConcept(
            name="Lung Squamous Cell Carcinoma",
            ncit="C3493",
            oncotree="LUSC",
            mondo="MONDO:0005097",
            doid="DOID:3907",
            mesh="D008175",
            central=True,
        )
    ]


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("squamous carcinoma of the lung", "LUSC"),
        ("squamous cell carcinoma of the uterine cervix", "CESC"),
        ("anal squamous cell cancer", "ANSC"),
        ("squamous cell carcinomas of the lung, cervix and anus", "LUSC CESC ANSC"),
        ("lung and pancreatic adenocarcinoma", "LUAD PAAD"),
        ("small cell and non-small cell lung cancers", "SCLC NSCLC"),
        ("acute and chronic myeloid leukaemia", "AML CML"),
        ("phaeochromocytomas", "PHC"),
        ("de-differentiated liposarcoma", "DDLS"),
        ("DLBCL", "DLBCLNOS"),
        ("glioblastoma multiforme", "GB"),
        ("invasive lobular carcinoma", "ILC"),
        ("papillary carcinomas of the thyroid gland", "THPA"),
        ("breast cancer", "BREAST"),
        ("ovarian yolk sac tumor", "OYST"),
        ("yolk sac tumor of the testis", "TYST"),
        ("myelodysplastic syndromes", "MDS"),
        ("essential thrombocythaemia", "ET"),
    ],
)
def test_oncotree_codes(tagger, name, codes):
    assert [each.oncotree for each in only_mention(tagger, name).concepts] == codes.split()


@pytest.mark.parametrize("name", ["cancer", "lymphoma", "acute leukemia", "embryonal carcinoma"])
def test_a_general_name_gets_no_code_of_one_site_or_kind(tagger, name):
    assert [each.oncotree for each in only_mention(tagger, name).concepts] == [None]


@pytest.mark.parametrize(
    ("name", "uis"),
    [
        ("Breast Tumours", "D001943"),
        ("cancer of the breast", "D001943"),
        ("acute myeloid leukaemias", "D015470"),
        ("gastric adenocarcinoma", "D000230 D013274"),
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
        ("MCF-7 tumours", "D009369"),
        ("collagenoma", ""),
        ("biliopancreatic cancer", ""),
        ("gastro-oesophageal cancer", "D004938 D013274"),
        ("ampullary carcinoma", "D003138"),
        ("breast-ovarian cancer", "D001943 D010051"),
        ("bladder-neck cancer", "D001749"),
        ("colon-rectal cancer", "D015179"),
        ("pancreatic neuroendocrine tumor", "D010190 D018358"),
        ("urothelial carcinoma", "D002295"),
        ("hepatic angiosarcoma", "D006394 D008113"),
        ("Burkitt lymphoma of the jaw", "D002051 D007573"),
        ("oral squamous cell carcinoma", "D000077195 D009062"),
        ("myeloproliferative neoplasms", "D009196"),
        ("myelodysplastic syndrome", "D009190"),
        ("epithelial ovarian cancer", "D000077216"),
        ("liver tumors", "D008113"),
        ("colon adenocarcinoma", "D000230 D003110"),
        ("luminal B breast tumors", "D001943"),
        ("Merkel cell carcinoma of the eyelid", "D005142 D015266"),
        ("kidney cancer", "D007680"),
        ("carcinoma of the renal pelvis", "D007680"),
        ("pancreatic head cancer", "D010190"),
        ("carcinoma of the head of the pancreas", "D010190"),
        ("bladder neck tumor", "D001749"),
        ("gallbladder neck carcinoma", "D005706"),
        ("splenic flexure cancer", "D003110"),
        ("cervical esophageal cancer", "D004938"),
        ("choroid plexus carcinoma", "D016545"),
        ("gastro-intestinal cancer", "D005770"),
        ("hepato-cellular carcinoma", "D006528"),
        ("Langerhans cell histiocytosis", "D006646"),
        ("maxillary sinus carcinoma", "D008444"),
        ("accelerated phase chronic myeloid leukemia", "D015465"),
    ],
)
def test_mesh_links(tagger, name, uis):
    assert [ui for link in tagger.linker.link(name) for ui in link.mesh_uis] == uis.split()


@pytest.mark.parametrize(
    ("name", "ui"),
    [
        ("high-grade serous ovarian cancer", "D010051"),
        ("endometrial serous carcinoma", "D016889"),
        ("basal cell carcinoma of the skin", "D002280"),
        ("B-cell acute lymphoblastic leukemia", "D015452"),
        ("primary effusion lymphoma", "D054685"),
        ("HIV-associated lymphoma", "D016483"),
        ("AIDS-related primary CNS lymphoma", "D016483"),
        ("myosarcoma", "D009217"),
        ("intraductal papillary mucinous neoplasm", "D000077779"),
        ("malignant carcinoid syndrome", "D008303"),
        ("neuroectodermal tumors", "D017599"),
        ("familial male breast cancer", "D018567"),
        ("fibrolamellar carcinoma", "D006528"),
        ("hereditary papillary renal carcinoma", "D002292"),
        ("ovarian Sertoli-Leydig cell tumor", "D018310"),
        ("smoldering myeloma", "D000075122"),
        ("Recklinghausen's neurofibromatosis", "D009456"),
        ("castrate-resistant prostate cancer", "D064129"),
    ],
)
def test_the_nearest_descriptor(tagger, name, ui):
    assert [each.mesh for each in only_mention(tagger, name).concepts] == [ui]


def types_of(tagger, name):
    return [shipped_table().types[link.row].name for link in tagger.linker.link(name)]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("hepatocelullar carcinoma", "hepatocellular carcinoma"),
        ("Schwanomas", "schwannoma"),
        ("bladder carcionoma", "bladder carcinoma"),
        ("meningoima", "meningioma"),
        ("hepatic adenoma", "hepatocellular adenoma"),
        ("uterine myomas", "uterine corpus leiomyoma"),
        ("giant cell glioblastoma multiforme", "giant cell glioblastoma"),
        ("metastatic renal cell carcinoma", "renal cell carcinoma"),
        ("pediatric liver cancer", "liver cancer"),
        ("B-cell malignancies", "B-cell neoplasm"),
    ],
)
def test_a_slip_or_a_wording_that_the_table_lacks(tagger, name, meant):
    assert tagger.linker.exactly(name) is None
    assert types_of(tagger, name) == types_of(tagger, meant) != []


@pytest.mark.parametrize("word", ["hematomas", "macrocystic", "myxoma", "adenomatosus"])
def test_a_word_is_not_respelled_as_another_that_may_be_meant(word):
    known = ["hepatoma", "microcystic", "myoma", "adenomatosis", "adenomatous"]
    assert Speller(known).corrected(word) == word


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("extramural tumor", "Epidural"),
        ("oncolytic adenoma", "Oncocytic"),
        ("carcinoid syndrome", "Pancreatic"),
        ("C adenocarcinoma", "Thyroid"),
        ("colon polyps", "Adenoma"),
        ("nonfunctioning adenomas", "Pituitary"),
        ("atypical adenoma", "Pituitary"),
        ("HPV-related cancer", "Adenocarcinoma"),
        ("malignant paraganglioma", "Carotid"),
        ("adult chronic lymphocytic leukemia", "Acute"),
        ("diffuse midline glioma", "Pontine"),
        ("gastroblastoma", "Astroblastoma"),
        ("anaplastic sarcoma", "Embryonal"),
        ("small renal cell carcinoma", "Small"),
    ],
)
def test_a_link_says_nothing_that_the_name_does_not(tagger, name, wrong):
    assert not [each for each in types_of(tagger, name) if wrong in each]


@pytest.mark.parametrize(
    "before",
    ["radiation-induced", "virus-related", "AIDS-related", "human", "primary", "other", "invasive"],
)
@pytest.mark.parametrize(
    "name",
    ["breast cancer", "hepatocellular carcinoma", "follicular lymphoma", "lung adenocarcinoma"],
)
def test_a_cause_or_a_qualifier_takes_nothing_from_a_name(tagger, before, name):
    (link,) = tagger.linker.link(f"{before} {name}")
    assert tagger.linker.exactly(name) in ancestors(shipped_table().types, link.row)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("squamous non-small cell lung cancer", "C133254"),
        ("non-squamous non-small cell lung cancer", "C135017"),
        ("nonsquamous NSCLC", "C135017"),
        ("borderline ovarian tumors", "C4783"),
        ("alveolar cell carcinoma", "C2923"),
        ("digestive tract cancers", "C4890"),
        ("stem cell leukemia", "C9298"),
        ("leukemia stem cells", "C3161"),
    ],
)
def test_names_that_the_terminologies_confuse(tagger, name, code):
    assert [each.ncit for each in only_mention(tagger, name).concepts] == [code]


def test_a_swap_is_learnt_only_if_it_keeps_a_names_type():
    keys = {
        "adenoma liver": 0,
        "adenoma hepatocellular": 0,
        "cyst liver": 1,
        "cyst hepatocellular": 1,
    }
    keys = {key_of(key.split()): row for key, row in keys.items()}
    assert learnt_swaps(keys) == {"hepatocellular": ["liver"], "liver": ["hepatocellular"]}
    assert learnt_swaps(keys | {"carcinoma liver": 2, "carcinoma hepatocellular": 3}) == {}


@pytest.mark.parametrize(
    ("text", "uis"),
    [
        ("A cervical tumor compressed the spinal cord.", []),
        ("Cervical tumors were tested for HPV.", ["D002583"]),
        ("Cervical cancer spread to the spine and the neck.", ["D002583"]),
    ],
)
def test_cervical_is_read_in_its_context(tagger, text, uis):
    assert tagger.tag({"abstract": text})[0].mesh_uis == uis


@pytest.mark.parametrize(("sign", "status"), [("+", "Positive"), ("-", "Negative")])
def test_a_sign_is_a_markers_status(tagger, sign, status):
    (link,) = tagger.linker.link(f"ER{sign} breast cancer")
    assert status in shipped_table().types[link.row].name


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("Ductal adenocarcinoma after pancreatectomy", "Pancreatic Ductal Adenocarcinoma"),
        ("Invasive ductal carcinoma after pancreatectomy", "Pancreatic Ductal Adenocarcinoma"),
        ("Ductal adenocarcinoma at prostatectomy", "Prostate Ductal Adenocarcinoma"),
        ("Ductal carcinoma at mastectomy, with a normal pancreas", "Ductal Breast Carcinoma"),
        ("Ductal carcinoma in older women", "Ductal Carcinoma"),
        ("Duct carcinoma after parotidectomy", "Salivary Duct Carcinoma"),
        (
            "Intraductal papillary mucinous neoplasm at biliary surgery",
            "Biliary Tract Intraductal Papillary Mucinous Neoplasm",
        ),
    ],
)
def test_a_tumor_of_the_ducts_is_of_the_organ_that_the_paper_is_about(tagger, text, concept):
    assert [each.name for each in tagger.tag({"title": text})[0].concepts] == [concept]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("clear cell renal cell carcinoma", "ccRCC"),
        ("papillary renal cell carcinoma", "pRCC"),
        ("cutaneous squamous cell carcinoma", "cSCC"),
        ("classic Hodgkin lymphoma", "cHL"),
        ("oesophageal squamous cell carcinoma", "ESCC"),
        ("hepatic epithelioid hemangioendothelioma", "HEHE"),
        ("intrahepatic cholangiocarcinoma", "iCCA"),
        ("clear cell renal cell carcinoma", "CRCC"),
        ("skin squamous cell carcinoma", "sSCC"),
        ("cutaneous squamous cell carcinoma", "SCC"),
        ("cerebral cavernous malformation", "CM"),
    ],
)
def test_an_abbreviation_keeps_all_that_it_spells(tagger, name, short):
    text = f"We treated patients with {name} ({short}). All had {short} before."
    whole, *uses = tagger.tag({"abstract": text})
    assert whole.text == name
    assert [each.concepts for each in uses] == [whole.concepts] * 2


@pytest.mark.parametrize(
    ("definitions", "use", "meant"),
    [
        ("Germ cell tumors (GCTs) and testicular GCTs (TGCTs)", "TGCT", "testis germ cell tumor"),
        ("Germ cell tumors (GCTs)", "ovarian GCT", "ovarian germ cell tumor"),
        ("Rhabdomyosarcoma (RMS)", "spindle cell RMS", "spindle cell rhabdomyosarcoma"),
        ("Spindle cell rhabdomyosarcoma (RMS)", "RMS", "rhabdomyosarcoma"),
        ("Squamous cell carcinoma (SCC) of the lung", "SCC", "lung SCC"),
        ("Squamous cell carcinoma (SCC) of the lung and cervix", "SCC", "SCC"),
        ("Squamous cell carcinoma (SCC) of the lung", "oral SCC", "oral SCC"),
        ("Gastric adenocarcinoma (GAC) and lymphoma (GL)", "GL", "gastric lymphoma"),
        ("Lung adenocarcinoma (LUAD) and squamous cell carcinoma (LUSC)", "LUSC", "lung SCC"),
        ("Head and neck (HN) surgery", "HN cancer", "head and neck cancer"),
        ("Lesions", "central nervous system (CNS) lymphoma", "CNS lymphoma"),
    ],
)
def test_an_abbreviation_is_read_with_the_words_around_it(tagger, definitions, use, meant):
    last = tagger.tag({"abstract": f"{definitions} were seen. We treated {use}."})[-1]
    assert last.text == use
    assert [each.name for each in last.concepts] == types_of(tagger, meant)


def test_a_loose_definition_in_the_title_gives_way_to_the_abstracts(tagger):
    title = "A Conjugate to Treat Non-Small Lung Cancer (NSCLC)"
    found = tagger.tag({"title": title, "abstract": "Non-small cell lung cancer (NSCLC) recurs."})
    assert [each.oncotree for each in found[-1].concepts] == ["NSCLC"]


@pytest.mark.parametrize("before", ["Childhood", "Cervical and", "Cervical, lung or", "Cervical/"])
def test_an_abbreviation_gains_no_qualifier_and_no_other_item_of_a_list(tagger, before):
    text = f"{before} colorectal cancer (CRC) is rare. Adults often have CRC."
    assert [each.name for each in tagger.tag({"abstract": text})[-1].concepts] == [
        "Colorectal Carcinoma"
    ]


def test_a_hyperplasia_is_not_the_carcinoma_that_mesh_files_it_under(tagger):
    assert tagger.tag({"title": "Biopsy of atypical ductal hyperplasia"}) == []


def test_a_descriptor_of_a_later_mesh_is_linked_to():
    later = Descriptor("D000099999", "Gastric Adenocarcinoma", ("C04.588.274",))
    tagger = MalignancyTagger.standalone(vocabulary=[later])
    assert only_mention(tagger, "adenocarcinoma of the stomach").mesh_uis == [later.ui]
    assert only_mention(tagger, "gastric cancer").mesh_uis == ["D013274"]


@pytest.mark.parametrize(
    ("name", "behavior"),
    [
        *((name, "malignant") for name in ("breast cancer", "Wilms tumor", "glioblastomas")),
        *((name, "malignant") for name in ("carcinoma of the lung", "Hodgkin's disease")),
        *((name, "malignant") for name in ("malignant schwannoma", "melanoma tumors")),
        *((name, "benign") for name in ("lipoma", "uterine leiomyomas", "pituitary adenoma")),
        *((name, "benign") for name in ("osteoblastoma", "non-malignant tumors", "adenolymphoma")),
        *((name, "unspecified") for name in ("tumor", "brain neoplasms", "teratoma")),
        *((name, "malignant") for name in ("germ cell tumors of the testis", "mesothelioma")),
        *((name, "malignant") for name in ("myelofibrosis", "mycosis fungoides", "GIST")),
        *((name, "unspecified") for name in ("pheochromocytoma", "cerebral meningioma")),
        ("plexiform schwannoma", "benign"),
        *((name, "unspecified") for name in ("mandibular tumor", "supratentorial neoplasms")),
        *((name, "unspecified") for name in ("intraventricular tumor", "fibrous tissue neoplasm")),
        ("mandibular cancer", "malignant"),
        ("adenocarcinofibroma", "malignant"),
        ("uterine smooth muscle tumor", "unspecified"),
        ("ovarian tumors of low malignant potential", "unspecified"),
        ("monoclonal gammopathy of undetermined significance", "unspecified"),
    ],
)
def test_behavior_by_name(tagger, name, behavior):
    assert only_mention(tagger, name).behavior == behavior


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
    (mention,) = tagger.tag({"title": text})
    assert mention.behavior == behavior


def central(tagger, title, abstract):
    found = tagger.tag({"title": title, "abstract": abstract})
    return {each.name: each.central for mention in found for each in mention.concepts}


def test_a_tumor_is_central_if_the_paper_dwells_on_it(tagger):
    abstract = "As in lymphoma, PD-1 matters. We treated melanoma. Half of the melanomas shrank."
    assert central(tagger, "Nivolumab in melanoma", abstract) == {
        "Melanoma": True,
        "Lymphoma": False,
    }


def test_a_tumor_in_passing_is_not_central(tagger):
    abstract = "Obesity raises the risk of diabetes, stroke and cancer. We followed 200 children."
    assert central(tagger, "Diet in childhood", abstract) == {"Cancer": False}


def test_a_bare_word_that_is_only_denied_is_not_central(tagger):
    abstract = "We treated melanoma. There was no other malignancy. The melanomas shrank."
    assert central(tagger, "Nivolumab in melanoma", abstract) == {"Melanoma": True, "Cancer": False}


def test_a_tumor_named_once_is_central_in_a_paper_on_oncology(tagger):
    opening = "We followed patients with melanoma. "
    abstract = "Biopsies showed metastases, which chemotherapy shrank. " * 3 + "All did well. " * 60
    assert central(tagger, "A cohort", opening + abstract) == {"Melanoma": True}
    assert central(tagger, "A cohort", opening + "All did well. " * 72) == {"Melanoma": False}


@pytest.mark.parametrize("title", ["Melanoma", "Screening for breast and ovarian cancer", "Cancer"])
def test_the_tumors_of_a_title_with_no_abstract_are_central(tagger, title):
    assert set(central(tagger, title, "").values()) == {True}


def test_every_type_has_a_name_of_its_own_a_descriptor_and_a_place_under_neoplasm():
    table = shipped_table()
    assert len({each.name for each in table.types}) == len(table.types)
    assert all(each.mesh in each.mesh_uis for each in table.types)
    root = table.keys["tumor"]
    assert all(root in ancestors(table.types, row) for row in range(len(table.types)))


def test_the_table_is_keyed_as_names_are_read_today(tagger):
    """It fails if `name_words` has changed and the table was not built again."""
    assert [
        each.name for each in shipped_table().types if tagger.linker.exactly(each.name) is None
    ] == []


@pytest.mark.parametrize(
    ("before", "name", "concept"),
    [
        ("Medullary carcinoma of the breast.", "medullary carcinoma", "Medullary Breast Carcinoma"),
        ("A thyroid nodule grew.", "medullary carcinoma", "Thyroid Gland Medullary Carcinoma"),
        ("A mass grew.", "medullary carcinoma", "Medullary Carcinoma"),
        ("Secretory carcinoma of the parotid.", "secretory carcinoma", "Parotid Gland Carcinoma"),
        ("The thyroid was normal.", "pheochromocytoma", "Adrenal Gland Pheochromocytoma"),
    ],
)
def test_a_name_with_no_site_gets_only_the_papers_organ(tagger, before, name, concept):
    last = tagger.tag({"abstract": f"{before} This {name} was large."})[-1]
    assert (last.text, [each.name for each in last.concepts]) == (name, [concept])


@pytest.mark.parametrize(
    ("name", "uis", "oncotree"),
    [
        ("nevus", "D009506", None),
        ("junctional nevus", "D009508", None),
        ("salivary duct carcinoma", "D012468 D044584", "SDCA"),
        ("lymphoepithelioma-like carcinoma of the stomach", "D013274", "STOMACH"),
        ("familial nonmedullary thyroid cancer", "D013964", None),
        ("non-medullary thyroid carcinoma", "D013964", "THYROID"),
        ("undifferentiated sarcoma", "D012509", "SARCNOS"),
        ("anaplastic sarcoma", "D012509", "SARCNOS"),
        ("islet cell tumor", "D007516", "PANET"),
        ("islet cell adenoma", "D007516", None),
        ("pancreatic head cancer", "D010190", "PANCREAS"),
        ("adenocarcinoma of the head of the pancreas", "D000230 D010190", "PAAD"),
    ],
)
def test_a_loose_synonym_in_the_sources_does_not_choose_the_type(tagger, name, uis, oncotree):
    mention = only_mention(tagger, name)
    assert (mention.text, mention.mesh_uis) == (name, uis.split())
    assert [each.oncotree for each in mention.concepts] == [oncotree]


def test_a_tumor_outside_its_usual_organ_lacks_that_organs_descriptor(tagger):
    assert only_mention(tagger, "bladder pheochromocytoma").mesh_uis == ["D001749", "D010673"]


def test_the_dysplastic_nevus_syndrome_keeps_its_descriptor(tagger):
    assert only_mention(tagger, "dysplastic nevus syndrome").mesh_uis == ["D004416"]


@pytest.mark.parametrize(
    ("short", "spelled_out"),
    [
        ("mTNBC", "triple-negative breast cancer"),
        ("aNSCLC", "non-small cell lung cancer"),
        ("uHCC", "hepatocellular carcinoma"),
        ("sAML", "secondary acute myeloid leukemia"),
        ("pNETs", "pancreatic neuroendocrine tumors"),
        ("Ph+ ALL", "Philadelphia chromosome-positive acute lymphoblastic leukemia"),
        ("Ph-positive ALL", "Philadelphia-positive acute lymphoblastic leukemia"),
        ("HER2+ breast cancer", "HER2-positive breast cancer"),
    ],
)
def test_an_undefined_acronym_is_found_with_its_prefix(tagger, short, spelled_out):
    (mention,) = tagger.tag({"abstract": f"Chemotherapy was given for {short} at two hospitals."})
    assert mention.text == short
    assert [each.name for each in mention.concepts] == types_of(tagger, spelled_out)


@pytest.mark.parametrize("name", ["medullary carcinoma", "ductal carcinoma"])
def test_a_type_with_no_site_lies_beneath_no_organs_tumor(tagger, name):
    linker, types = tagger.linker, tagger.linker.table.types
    above = [types[row].name for row in ancestors(types, linker.exactly(name))]
    assert "Carcinoma" in above
    assert not [each for each in above if "Breast" in each or "Brain" in each or "Thyroid" in each]
