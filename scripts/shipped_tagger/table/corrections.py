"""What the terminologies leave to their reader, or have wrong. Model-written, for this project."""

import re

from meshstream.malignancy_tagger.terminology import word_set


def _pairs(text: str) -> dict[str, str]:
    return {key: " ".join(words) for key, *words in map(str.split, text.split(";"))}


# OncoTree has "Embryonal Carcinoma" four times: a node's place in the tree is part of its name.
_BY_PLACE = {
    "Ovarian": "OIMT OPE OMGCT OMT ODYS OEC OYST SCST SLCT SCT OGBL FT",
    "Testicular": "TT EMBCA TYST TCCA MGCT TSCST",
    "Vulvovaginal": "VDYS VIMT VPE VMT VMGCT VOEC",
    "Vaginal": "VYST",
    "Central Nervous System": "BCCA BEC BIMT BYST BMGT BMT BMGCT EMBT MLYM",
    "Cervical": "CEMU SCEMU GCEMU ICEMU CEMN CEVG",
    "Pancreatic": "OSGCT MCN IPMN ITPN IOPN",
    "Breast": "FA COM MCS CCHM MASCC MSCC MASC",
    "Salivary Gland": "MYEC ACCC BCAC",
    "Lung": "LUNE",
    "Pituitary": "GCT",
    "Uterine Corpus": "UCCA",
    "Gastric": "SMN",
}
PLACE_OF_NODE = {code: place for place, codes in _BY_PLACE.items() for code in codes.split()}
NAME_OF_NODE = _pairs(
    """MGUSIGG IgG Monoclonal Gammopathy of Undetermined Significance;
    MGUSIGA IgA Monoclonal Gammopathy of Undetermined Significance;
    MGUSIGM IgM Monoclonal Gammopathy of Undetermined Significance;
    ABC Activated B-Cell-Like Diffuse Large B-Cell Lymphoma;
    GCB Germinal Center B-Cell-Like Diffuse Large B-Cell Lymphoma;
    SRAP Appendix Signet Ring Cell Carcinoma; MRT Rhabdoid Tumor of the Kidney;
    MT Malignant Brain Tumor; BGCT Brain Germ Cell Tumor; CHOM Chordoid Meningioma;
    CML Chronic Myelogenous Leukemia, BCR-ABL1 Positive;
    EBOV Endometrioid Borderline Ovarian Tumor; ACML Atypical Chronic Myeloid Leukemia"""
)
# The root of a tissue's branch is the code for a cancer of that organ with no known histology.
CANCER_OF_TISSUE = _pairs(
    """BREAST Breast Cancer; LUNG Lung Cancer; PROSTATE Prostate Cancer; THYROID Thyroid Cancer;
    PANCREAS Pancreatic Cancer; OVARY Ovarian Cancer; CERVIX Cervical Cancer; SKIN Skin Cancer;
    UTERUS Uterine Cancer; BLADDER Bladder Cancer; KIDNEY Kidney Cancer; LIVER Liver Cancer;
    TESTIS Testicular Cancer; PENIS Penile Cancer; BONE Bone Cancer; HEAD_NECK Head and Neck Cancer;
    BOWEL Colorectal Cancer; STOMACH Gastric Cancer; VULVA Vulvar Cancer; EYE Eye Cancer;
    BILIARY_TRACT Biliary Tract Cancer; PLEURA Pleural Cancer; PERITONEUM Peritoneal Cancer;
    THYMUS Thymus Cancer; ADRENAL_GLAND Adrenal Gland Cancer; BRAIN Brain Neoplasm;
    SOFT_TISSUE Soft Tissue Neoplasm"""
)
# Remainders of a classification, work-ups, and what is no tumor.
NODES_THAT_NAME_NO_TUMOR = word_set(
    """LATL LBGN MBGN MATPL MPNWP MDSWP NVRINT MIDDA MIDDO MIXED MBT MNET OOVC OSACA OUSARC OHNCA
    OUTT"""
)
# Their NCIt code, or a synonym in Mondo, is that of another tumor, or a broader or narrower one.
NODES_KNOWN_ONLY_BY_NAME = word_set(
    """PRNE SNSC VIMT VMT VMGCT VDYS STMYEC BGCT SRCCR DCS CEMU NMCHN CENE NSGCT ASTR EBVDLBCLNOS MF
    SBWDNET UCCC BCCA BMGCT ACCC PACT DASTR SKCN MASCC MRT CCLC EGC VMM VSC ARMM MT MLYM GCT"""
)
# What papers call the tumors that OncoTree files under a longer name.
OTHER_NAME_OF_NODE = _pairs(
    """GB Glioblastoma; CLLSLL Chronic Lymphocytic Leukemia; BLL B Acute Lymphoblastic Leukemia;
    TLL T Acute Lymphoblastic Leukemia; ODG Oligodendroglioma; BCC Basal Cell Carcinoma;
    APLPMLRARA Acute Promyelocytic Leukemia; MBL Medulloblastoma;
    PHC Pheochromocytoma; PCNSL Primary Central Nervous System Lymphoma; WT Nephroblastoma;
    PLMESO Malignant Pleural Mesothelioma; BLLBCRABL1 Ph+ ALL;
    PAAD Pancreatic Ductal Adenocarcinoma; UCEC Endometrial Cancer; CCRCC Clear Cell RCC"""
)

# Ontologies file these under neoplasms. The corpora, and so the tagger, do not.
NO_TUMOR = re.compile(
    r"hamartom|\bcysts?\b|metastas[ie]s|predispos|susceptib|malformation|keratosis|fasciitis"
    r"|amyloid|\bwarts?\b|verruca |multiple endocrine|(?:meta|en)chondromatosis|neoplastic|pseudo-"
    r"|^(?:secondary|pre-malignant) |chromosome \d|mutation$|^metastatic .* in the "
    r"|somatic mutation|(?:tumor|cancer|oma|emia|hereditary|familial),? \d+$|herpesvirus(?: \(|$)"
    r"|(?<!dysplastic )(?<!proliferative )(?<!sezary )syndrome",
    re.IGNORECASE,
)
# Names of the table's types that mostly mean something else in running text.
NOT_LOOKED_FOR = re.compile(
    r"keratosis|verruca |multiple endocrine|metastas[ie]s|(?:meta|en)chondromatosis"
    r"|^(?:paget'?s? disease|ph-like|luminal [ab]|fibrous papule|benign mole|madelung'?s? disease"
    r"|pure sideroblastic anemia|aregenerative anemia|refractory anemia|\w+ growth"
    r"|atypical ductal hyperplasias?)$",
    re.IGNORECASE,
)

# The ontologies list each as a synonym of another tumor, or of a narrower one.
WRONG_SYNONYMS = {
    *("AIDS-related lymphoma", "fibrous tissue neoplasm", "myosarcoma", "large-cell Lymphomas"),
    *("alveolar cell carcinoma", "bronchioalveolar carcinoma", "diffuse midline glioma"),
    *("undifferentiated sarcoma", "sarcoma, undifferentiated, malignant"),
    *("breast cancer, familial Male", "islet cell adenoma", "Islet cell adenoma"),
    *("Medullary Neoplasm", "Medullary Neoplasms", "Medullary Tumor", "Medullary Tumors"),
}
# An old synonym of each is a term of Adenoma, Islet Cell, which is benign.
NOT_IN_MESH = {"Pancreatic Neuroendocrine Tumor", "Pancreatic Neuroendocrine Neoplasm"}

# Common names that the sources lack, or give to another type.
MORE_NAMES = {
    "B-Cell Non-Hodgkin Lymphoma": ["B-cell lymphoma"],
    "B Acute Lymphoblastic Leukemia": ["pre-B ALL", "pre-B-cell leukemia"],
    "Bronchioloalveolar Carcinoma": ["bronchioalveolar carcinoma"],
    "Diffuse Midline Glioma, H3 K27-Altered": ["diffuse midline glioma"],
    "Cervical Squamous Intraepithelial Neoplasia": ["cervical intraepithelial neoplasia"],
    "Neurofibromatosis Type 1": ["Recklinghausen's neurofibromatosis"],
    "Borderline Epithelial Tumor of Ovary": ["borderline ovarian tumor"],
}

# Common names of no one type, each under a broader one.
UNTYPED_NAMES = {"Sarcoma": ["anaplastic sarcoma"]}

# Besides those that the CRF knows.
MORE_ACRONYMS = _pairs(
    """MDS myelodysplastic syndrome; MPN myeloproliferative neoplasm; NET neuroendocrine tumor;
    PNET primitive neuroectodermal tumor; PTLD post-transplant lymphoproliferative disorder;
    MGUS monoclonal gammopathy of undetermined significance; LCIS lobular carcinoma in situ;
    RAEB refractory anemia with excess blasts; SLL small lymphocytic lymphoma;
    NPC nasopharyngeal carcinoma; OPSCC oropharyngeal squamous cell carcinoma;
    ATLL adult T-cell leukemia/lymphoma; APML acute promyelocytic leukemia;
    ANLL acute myeloid leukemia; mHSPC metastatic hormone-sensitive prostate cancer;
    pNET pancreatic neuroendocrine tumor; cSCC cutaneous squamous cell carcinoma;
    pRCC papillary renal cell carcinoma; chRCC chromophobe renal cell carcinoma;
    sAML secondary acute myeloid leukemia; tAML therapy-related acute myeloid leukemia;
    tMDS therapy-related myelodysplastic syndrome"""
)
# Advanced, early, metastatic, recurrent, unresectable. An acronym keeps its type after one.
STAGE_PREFIXES = "aemru"
# What is named after a tumor, and MeSH lacks or words otherwise.
OTHER_NAMES = """
    The Cancer Genome Atlas; Cancer Cell Line Encyclopedia; Cancer Research UK;
    World Cancer Research Fund; Cancer Research Campaign; National Comprehensive Cancer Network;
    Cancer and Leukemia Group B; International Agency for Research on Cancer;
    Joint Committee on Cancer; Union Against Cancer; Union for International Cancer Control;
    Research and Treatment of Cancer; Association for Cancer Research; Tropic of Cancer;
    Journal of Cancer; Institute of Cancer; Paget disease of bone; Paget disease of the bone;
    cancer antigen 125; cancer antigen 15-3; cancer antigen 19-9; Wilms tumor 1; Wilms tumor gene 1;
    B-cell lymphoma 2; B-cell lymphoma 6; B-cell lymphoma xl; B-cell lymphoma extra large;
    B-cell leukemia/lymphoma 2; myeloid cell leukemia 1; lymphoma kinase; fused in sarcoma;
    translocated in liposarcoma; Kirsten rat sarcoma; Harvey rat sarcoma;
    rapidly accelerated fibrosarcoma;
    tumor necrosis factor; leukemia inhibiting factor; Cancer pagurus; Cancer borealis;
    Cancer magister; retinoblastoma gene; retinoblastoma tumor suppressor; anti-GBM disease
"""
# What follows "tumor of" in some name and is no site, and the sites that never follow it.
NO_SITES = word_set(
    """childhood adult infancy child elderly young fetal pregnancy cowper fordyce jadassohn littre
    malherbe mibelli nakagawa pinkus reye skene nut osteoid plasma urothelial urothelium epithelium
    membrane mucus tissue sensory trophoblast mesothelium neurepithelium neuroglia apocrine eccrine
    exocrine immune blood lymph lymphatic vascular paraganglion cartilage synovium mucosa muscle
    dorsum hair"""
)
MORE_SITES = word_set(
    """corpus choroidplexus fallopiantube paranasal sinonasal gastresophageal genitourinary
    gynecologic urologic buccal intracranial anorectal chest gastrenteropancreatic
    pancreaticobiliary genital nuchal"""
)
# Malignant in practice and in ICD-O, though NCIt leaves their status open or does not list them.
MALIGNANT_BY_CONVENTION = frozenset(
    (
        *("Cancer", "Leukemia", "Lymphoma", "Melanoma", "Sarcoma", "Carcinoma", "Mesothelioma"),
        *("Myelodysplastic Syndrome", "Myeloproliferative Neoplasm", "Testicular Germ Cell Tumor"),
        *("Myelodysplastic/Myeloproliferative Neoplasm", "Gastrointestinal Stromal Tumor"),
        *("Castration-Resistant Prostatic Neoplasms", "Oligodendroglioma"),
    )
)
