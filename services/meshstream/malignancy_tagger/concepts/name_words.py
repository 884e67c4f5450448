"""The words of a tumor's name, in the one form under which its wordings compare equal.

The shipped table is keyed by these, so it must be built again after any change here.
"""

import re
from collections.abc import Iterable, Mapping

from meshstream.malignancy_tagger.terminology import IGNORED_STEMS, ORGAN_OF, is_head
from meshstream.malignancy_tagger.words import acronym, stems

AND = "and"
"""Stands for every word or sign that joins the items of a list, but the comma."""


def _table(text: str) -> dict[str, str]:
    """From lines of `meaning = wording, wording; meaning = ...`."""
    entries = (entry.split("=") for entry in text.replace("\n", " ").split(";"))
    return {
        " ".join(stems(wording)): " ".join(stems(meaning))
        for meaning, wordings in entries
        for wording in wordings.split(",")
    }


_WORDS = ORGAN_OF | _table(
    """tumor = neoplasm, neoplasia; cancer = malignancy, ca; and = or, /, plus; 1 = i; 2 = ii; 3 =
    iii; 4 = iv; grade 1 = g1; grade 2 = g2; grade 3 = g3; childhood = pediatric; hereditary =
    familial, inherited; invasive = infiltrating; classic = classical; producing = secreting;
    associated = related, induced; kmt2a = mll; her2 = erbb2; infant = infancy; submandibular =
    submaxillary; mucinous = mucoid, gelatinous; fibrous = fibroblastic; disease = disorder; center
    = centre; localized = localised; squamous = epidermoid; mucinous = colloid, colloidal; small =
    oat; myeloid = myelogenous, myelocytic, granulocytic; acinar = acinic; ductal = duct; hemangioma
    = angioma; angiosarcoma = hemangiosarcoma; leiomyoma = fibroid; nevus = nevi; schwannoma =
    neurilemmoma, neurilemoma, neurinoma; extraskeletal = extraosseous; leukemia = leukemic;
    mullerian = muellerian; neuroendocrine carcinoma = nec; neuroendocrine tumor = nen;
    lymphoblastic = lymphogenous; blast = blastic; unclassifiable = unclassified; hepatocellular
    carcinoma = hepatocarcinoma; breast = mammary; uterus = uteri; corpus = body; gingiva =
    gingival, gum; scrotum = scrotal; tonsil = tonsillar; conjunctiva = conjunctival; cornea =
    corneal; orbit = orbital; uvea = uveal; choroid = choroidal; meninges = meningeal; pericardium =
    pericardial; epididymis = epididymal; glottis = glottic; subglottis = subglottic; thorax =
    thoracic; supraglottis = supraglottic; epiglottis = epiglottic; placenta = placental; spine =
    spinal; retroperitoneum = retroperitoneal; clitoris = clitoral; ampulla = ampullary; palate =
    palatal; ethmoid = ethmoidal; sphenoid = sphenoidal; abdomen = abdominal; tongue = lingual; face
    = facial; eye = intraocular; bronchus = endobronchial; sacrum = sacral; femur = femoral; urachus
    = urachal; hypothalamus = hypothalamic; pituitary = hypophyseal, adenohypophyseal; adrenal
    cortex = adrenocortical; cortex = cortical; gastrointestinal = gi; gastroesophageal =
    esophagogastric, cardioesophageal; genitourinary = urogenital; gastroenteropancreatic = gep; tsh
    = thyrotropin; plurihormonal = multihormonal; t cell receptor = tcr; castration
    = castrate"""
)
# Over the results of the table above. A pair that becomes one word can only match whole.
_PHRASES = _table(
    """headneck = head and neck, head neck; smallintestine = small intestine; colorectum = large
    intestine, colon and rectum, colon rectum; marrow = bone marrow; softtissue = soft tissue;
    lymphnode = lymph node; spinalcord = spine cord; fallopiantube = fallopian tube; choroidplexus =
    choroid plexus; nervesheath = nerve sheath; colon = spleen flexure, liver flexure; gallbladder =
    gall bladder; brainstem = brain stem; cns = central nervous system; bladder = urinary bladder;
    cervix = uterus cervix, cervix uterus; mouth = mouth cavity; ampulla = ampulla of vater;
    bileduct = bile ductal; skullbase = skull base, base of skull; squamous = squamous cell;
    urothelial = transitional cell; signet ring = signet ring cell; b = b cell; t = t cell; nk = nk
    cell, natural killer cell, natural killer; nk t = nk and t; gamma delta = gamma and delta; bcr
    abl1 = bcr and abl, bcr abl, bcr and abl1; osteosarcoma = osteogenic sarcoma; situ = in situ;
    nos = not otherwise specified; unknownprimary = unknown primary site, unknown primary origin,
    unknown primary, unknown origin; gastrointestinal = digestive system, digestive; ebv = epstein
    barr virus; carcinoid = carcinoid tumor; hodgkin lymphoma = hodgkin disease; therapy associated
    = treatment associated; gastroesophageal junction = ge junction, eg junction, gej; grade = who
    grade; philadelphia = philadelphia chromosome, ph chromosome, ph"""
)
PHRASE_WORDS = frozenset(" ".join(_PHRASES).split())
"""These are in names, though no key may have them: the "GE" of "GE junction"."""
_PHRASE = re.compile(rf"(?<!\S)(?:{'|'.join(sorted(_PHRASES, key=len, reverse=True))})(?!\S)")
_FILLERS = frozenset(
    ("of", "in", "with", "a", "an", "type", "subtype", "variant", "gland", "system", "tract")
)
# "Non-small", "ALK-negative" and "sarcoma-like" must not match "small", "ALK" or "sarcoma".
_BOUND = re.compile(r"(?<=\bnon) |(?<=\bwithout) | (?=(?:like|positive|negative)\b)")
_CAPITALS = re.compile(r"\b\w{0,2}[A-Z]{2}\w*")
# "ER- breast cancer", but not "B- and T-cell lymphomas".
_MINUS = re.compile(r"(?<=[A-Z][A-Z\d])(?:-|\(-\))(?: (?!and|or)(?=[a-z])|$|(?=/))")
_TYPE_A = re.compile(r"\b(type|luminal|group) a\b")
# The stemmer would drop only one o of "gastro-oesophageal".
_PREFIX = re.compile(r"\b([a-z]{2,}o|extra|intra|pre|post|de|un)-(?:o(?=e))?(?=[a-z]{4})", re.I)
# The bands are written in several ways, and mostly not at all: "t(9;22)(q34.1;q11.2)".
_KARYOTYPE = re.compile(r"\b(t|[Ii]nv) ?\((\w+)[;:]?(\w*)\)(?:;? ?\([pq][\w.; ]+\))?")


def name_words(name: str, acronyms: Mapping[str, str]) -> list[str]:
    """In their order, with the commas and conjunctions between them."""
    name = _MINUS.sub(" negative ", name.replace("+", " positive "))
    name = _CAPITALS.sub(lambda word: _long_form(word[0], acronyms), name)
    name = _PREFIX.sub(r"\1", name) if "-" in name else name
    name = _KARYOTYPE.sub(r"\1\2x\3 ", name) if "(" in name else name
    text = " ".join(_WORDS.get(each, each) for each in stems(name) if each not in IGNORED_STEMS)
    text = _PHRASE.sub(lambda match: _PHRASES[match[0]], _TYPE_A.sub(r"\1 alpha", text))
    words = _BOUND.sub("", text).split()
    return [each for each in words if each == "," or (each.isalnum() and each not in _FILLERS)]


def key_of(words: Iterable[str]) -> str:
    return " ".join(sorted(set(words) - {","}))


def names_a_tumor(word: str) -> bool:
    """Like `is_head`, but also for the tumors that only the table knows by their last word."""
    return is_head(word) or word.endswith(("nevus", "mastocytosis", "myelofibrosis"))


def _long_form(word: str, acronyms: Mapping[str, str]) -> str:
    return acronyms.get(acronym(word) or "", word)
