import pytest


@pytest.fixture(scope="session")
def neoplasms_file(tmp_path_factory):
    """A few of MeSH's neoplasms, with fewer entry terms than MeSH gives them."""
    from meshstream_shared.formats.mesh import write_vocabulary
    from meshstream_shared.mesh.vocabulary import Descriptor

    names = {
        "D009369": ["Neoplasms", "Cancer", "Tumors", "Malignancy"],
        "D001943": ["Breast Neoplasms", "Breast Cancer"],
        "D010051": ["Ovarian Neoplasms", "Ovarian Cancer"],
        "D013274": ["Stomach Neoplasms"],
        "D008175": ["Lung Neoplasms", "Lung Cancer"],
        "D002289": ["Carcinoma, Non-Small-Cell Lung"],
        "D055752": ["Small Cell Lung Carcinoma"],
        "D006258": ["Head and Neck Neoplasms"],
        "D015470": ["Leukemia, Myeloid, Acute"],
        "D015464": ["Leukemia, Myelogenous, Chronic, BCR-ABL Positive", "Chronic Myeloid Leukemia"],
        "D008228": ["Lymphoma, Non-Hodgkin"],
        "D006689": ["Hodgkin Disease", "Hodgkin Lymphoma"],
        "D008545": ["Melanoma"],
        "D012878": ["Skin Neoplasms"],
    }
    path = tmp_path_factory.mktemp("neoplasms") / "mesh-2024.tsv.gz"
    write_vocabulary(
        (Descriptor(ui, name, ("C04",), tuple(terms)) for ui, (name, *terms) in names.items()), path
    )
    return path


@pytest.fixture(scope="session")
def tagger(neoplasms_file):
    """The shipped tagger, linking to those neoplasms."""
    from meshstream.malignancy_tagger import MalignancyTagger
    from meshstream_shared.formats.mesh import read_vocabulary

    return MalignancyTagger.standalone(vocabulary=read_vocabulary(neoplasms_file))


@pytest.fixture(scope="session")
def write_pubtator():
    """Writes abstracts in which each mention is marked as [text:Type]."""
    import re

    def write(path, abstracts, first_pmid=1):
        lines = []
        for pmid, marked in enumerate(abstracts, first_pmid):
            text, annotations = "A report. ", []
            for before, mention, kind in re.findall(r"([^\[]*)(?:\[(.+?):(\w+)\]|$)", marked):
                text += before + mention
                if mention:
                    start = len(text) - len(mention)
                    annotations.append(f"{pmid}\t{start}\t{len(text)}\t{mention}\t{kind}\t-")
            lines += [f"{pmid}|t|{text[:9]}", f"{pmid}|a|{text[10:]}", *annotations, ""]
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write
