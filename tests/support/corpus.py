"""Invented citations over a few real MeSH descriptors, regular enough to learn in a second."""

import json
import random

from meshstream_shared.intake import to_record
from meshstream_shared.mesh import check_tags
from meshstream_shared.mesh.supplements import SupplementaryRecord, Supplements
from meshstream_shared.mesh.vocabulary import Descriptor, Vocabulary

BREAST_NEOPLASMS = "D001943"
LUNG_NEOPLASMS = "D008175"
NEOPLASMS = "D009369"
ASTHMA = "D001249"
TAMOXIFEN = "D013629"
GOUT = "D006073"  # named in the vocabulary, and on no citation

# Each topic's descriptor, and the words that its citations favour.
DISEASES = {
    Descriptor(
        BREAST_NEOPLASMS, "Breast Neoplasms", ("C04.588.180",), ("Breast Cancer",)
    ): "mastectomy estrogen mammography ductal receptor",
    Descriptor(
        LUNG_NEOPLASMS, "Lung Neoplasms", ("C04.588.894",), ("Lung Cancer", "Cancer, Pulmonary")
    ): "smoking lobectomy bronchial nodule thoracic",
    Descriptor("D008545", "Melanoma", ("C04.557.665",)): "pigmented sunlight nevus cutaneous mole",
    Descriptor(ASTHMA, "Asthma", ("C08.127.108",)): "wheeze inhaler airway allergen spirometry",
    Descriptor("D008288", "Malaria", ("C01.610.752",)): "mosquito parasite fever bednet endemic",
    Descriptor(
        "D006973", "Hypertension", ("C14.907.489",), ("High Blood Pressure",)
    ): "systolic diastolic salt arterial cuff",
}
DRUGS = {
    Descriptor(TAMOXIFEN, "Tamoxifen", ("D02.455.426",)): "endocrine adjuvant flush",
    Descriptor("D001241", "Aspirin", ("D02.455.427",), ("Acetylsalicylic Acid",)): "platelet bleed",
    Descriptor("D002945", "Cisplatin", ("D01.210.375",)): "platinum nephrotoxic infusion",
    Descriptor("D008687", "Metformin", ("D02.078.370",)): "glucose biguanide lactate",
}
SUBJECTS = {
    "women": [check_tags.HUMANS, check_tags.FEMALE],
    "men": [check_tags.HUMANS, check_tags.MALE],
    "patients aged 70 years": [check_tags.HUMANS, check_tags.AGED],
    "mice": [check_tags.ANIMALS, "D051379"],
}
OTHERS = [
    Descriptor(NEOPLASMS, "Neoplasms", ("C04",), ("Cancer", "Tumor")),
    Descriptor("D009371", "Neoplasms by Site", ("C04.588",)),
    Descriptor(GOUT, "Gout", ("C05.550.114",), ("Podagra",)),
    Descriptor(check_tags.HUMANS, "Humans", ("B01.050.150",)),
    Descriptor(check_tags.ANIMALS, "Animals", ("B01.050",)),
    Descriptor("D051379", "Mice", ("B01.050.151",), ("Mouse",)),
    Descriptor(check_tags.FEMALE, "Female"),
    Descriptor(check_tags.MALE, "Male"),
    Descriptor(check_tags.AGED, "Aged", ("M01.060.116",)),
]
VOCABULARY = Vocabulary([*DISEASES, *DRUGS, *OTHERS], edition="2024")
CONCEPTS = [
    SupplementaryRecord("C900001", "biguanide", ("diguanide",), ("D008687",)),
    SupplementaryRecord("C900002", "platinum", (), ("D002945",)),
    SupplementaryRecord("C900003", "lactate", (), ("D008687",)),  # named often, and never given
]
SUPPLEMENTS = Supplements(
    qualifiers={
        "adverse effects": "Q000009",
        "drug therapy": "Q000188",
        "therapeutic use": "Q000627",
    },
    allowable_qualifiers={each.ui: ("drug therapy",) for each in DISEASES}
    | {each.ui: ("adverse effects", "therapeutic use") for each in DRUGS},
    concepts=CONCEPTS,
)
FILLER = "cohort outcome baseline risk dose trial follow response rate sample change level".split()  # noqa: SIM905


def records(count, first_pmid=1, seed=0):
    """Input records as dicts, with their answers in `mesh`."""
    rng = random.Random(seed * 1_000_003 + first_pmid)
    return [_record(str(pmid), rng) for pmid in range(first_pmid, first_pmid + count)]


def whole_records(count, first_pmid=1, seed=0):
    """The same records, with the rest of the indexers' answers."""
    return [each | _other_answers(each) for each in records(count, first_pmid, seed)]


def _other_answers(record):
    (disease,) = (each.ui for each in DISEASES if each.ui in record["mesh"])
    (drug,) = (each.ui for each in DRUGS if each.ui in record["mesh"])
    use = "adverse effects" if "risk" in record["title"] else "therapeutic use"
    trial = ["Randomized Controlled Trial"] if "trial" in record["title"] else []
    return {
        "major": [disease],
        # The last is not allowable, as indexers' older answers may not be.
        "qualifiers": {disease: ["drug therapy"], drug: [use, "drug therapy"]},
        "publication_types": ["Journal Article", *trial],
        "supplementary": [c.ui for c in CONCEPTS[:2] if c.name in record["abstract"].lower()],
    }


def citations(count, first_pmid=1, seed=0):
    return [to_record(record) for record in records(count, first_pmid, seed)]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def _record(pmid, rng):
    disease, drug = rng.choice(list(DISEASES)), rng.choice(list(DRUGS))
    subject = rng.choice(list(SUBJECTS))
    words = f"{DISEASES[disease]} {DRUGS[drug]}".split()
    disease_name = (disease.entry_terms or (disease.name,))[0].lower()
    sentences = [" ".join(rng.choices(words + FILLER, k=9)).capitalize() for _ in range(3)]
    return {
        "pmid": pmid,
        "title": f"{drug.name} for {disease_name}: {' and '.join(rng.sample(FILLER, 3))}",
        "abstract": f"We studied {subject} with {disease_name}. {'. '.join(sentences)}.",
        "journal": rng.choice(["J Invented Med", "Annals of Examples"]),
        "year": rng.randrange(2000, 2020),
        "mesh": sorted([disease.ui, drug.ui, *SUBJECTS[subject]]),
    }
