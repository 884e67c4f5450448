import json
import shutil

import lxml.html

from tests.support.commands import meshstream

RECORD = {
    "pmid": "1",
    "title": "Breast cancer in β-thalassemia",
    "abstract": "<script>alert(1)</script> We saw breast cancer & no evidence of malignancy.",
}


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_without_mesh_it_tags_and_says_so_once():
    done = meshstream("tag", "-", stdin=lines(RECORD, {"pmid": "2", "deleted": True}))
    tagged, deletion = map(json.loads, done.stdout.splitlines())
    assert [
        (each["text"], each["mesh_uis"], each["negated"]) for each in tagged["malignancies"]
    ] == [
        ("Breast cancer", [], False),
        ("breast cancer", [], False),
        ("malignancy", [], True),
    ]
    assert deletion["deleted"]
    assert done.stderr.count("not linked") == 1


def test_markup_stays_text_in_the_html():
    page = lxml.html.fromstring(meshstream("tag", "-", "--format=html", stdin=lines(RECORD)).stdout)
    assert RECORD["abstract"] in page.text_content()
    assert not any("alert" in script.text_content() for script in page.iter("script"))
    assert {"Breast cancer", "malignancy"} <= {mark.text_content() for mark in page.iter("mark")}


def test_a_medline_record_comes_back_with_its_mentions(neoplasms_file):
    record = "PMID- 1\nTI  - Surgery for gastric cancer.\nAU  - Doe J\n"
    done = meshstream("tag", "-", "--format=medline", "--vocabulary", neoplasms_file, stdin=record)
    assert done.stdout.startswith(record)
    assert "gastric cancer" in done.stdout.removeprefix(record)


def test_its_pubtator_scores_perfectly_against_itself(tmp_path, neoplasms_file):
    out, mesh = tmp_path / "out.pubtator", f"--vocabulary={neoplasms_file}"
    meshstream("tag", "-", "-o", out, mesh, stdin=lines(RECORD))
    scores = json.loads(meshstream("tagger", "evaluate", out, mesh, "--json").stdout)
    assert (scores["f"], scores["link_accuracy"], scores["counts"]["linkable"]) == (1, 1, 3)


def test_the_summary_counts_current_citations_with_the_stored_mesh(tmp_path, neoplasms_file):
    (tmp_path / "mesh").mkdir()
    shutil.copy(neoplasms_file, tmp_path / "mesh")
    records = lines(
        RECORD,
        RECORD,
        {"pmid": "2", "title": "Women with breast tumors", "abstract": "We saw 12."},
        {"pmid": "3", "title": "Men with melanoma"},
        {"pmid": "3", "deleted": True},
    )
    out, home = tmp_path / "summary.csv", {"MESHSTREAM_HOME": str(tmp_path)}
    meshstream("tag", "-", "--summary", "-o", out, stdin=f"{records}{{\n", env=home, status=1)
    assert out.read_text("utf-8-sig").splitlines() == [
        "kind,name,mesh_uis,mentions,documents",
        "mention,breast cancer,D001943,2,1",
        "mention,breast tumors,D001943,1,1",
        "mention,malignancy,D009369,1,1",
        "concept,Breast Neoplasms,D001943,3,2",
        "concept,Neoplasms,D009369,1,1",
    ]


def test_a_tagger_for_another_entity_type_is_free_of_the_rules_for_neoplasms(
    tmp_path, write_pubtator
):
    names = ("gout", "glaucoma", "asthma", "acute hepatitis", "hematoma") * 3
    marked = [f"[Aspirin:Chemical] was given for [{name}:Disease] in men." for name in names]
    corpus, model = write_pubtator(tmp_path / "corpus.txt", marked), tmp_path / "disease.tagger"
    meshstream("tagger", "train", corpus, "--type", "Disease", "--out", model)
    done = meshstream("tagger", "evaluate", corpus, "--type", "Disease", "--tagger", model)
    assert "Exact span  1.000 (1.000-1.000)  1.000" in done.stdout
    assert "trained on 15 of these documents" in done.stderr
