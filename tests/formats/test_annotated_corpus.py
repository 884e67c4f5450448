import pytest

from meshstream_shared.errors import InputError
from meshstream_shared.formats.annotated_corpus import Annotation, read_corpus

CORPUS = (
    "7|t|Sjögren | gout\n7|a|Aspirin eases gout.\n"
    "7\t10\t14\tgout\tDisease\tMESH:D006073\n"
    "7\t15\t22\tAspirin\tChemical\tD001241\n"
    "7\t29\t33\tgout\tDisease\tD006073|D001168\tmore\n"
    "7\tCID\tD001241\tD006073\n"
)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_reads_one_type_with_offsets_by_field(tmp_path, encoding, newline):
    path = tmp_path / "corpus.txt"
    path.write_text(CORPUS, encoding=encoding, newline=newline)
    (document,) = read_corpus([path], "disease")
    assert document.citation.title == "Sjögren | gout"
    assert document.annotations == [
        Annotation("title", 10, 14, "gout", "Disease", ("D006073",)),
        Annotation("abstract", 14, 18, "gout", "Disease", ("D006073", "D001168")),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CORPUS, "--type: Chemical, Disease"),
        (CORPUS.replace("10\t14", "11\t15"), "corpus.txt, line 3: characters 11 to 15"),
        (CORPUS.replace("7\t15", "8\t15"), "line 4: it names 8"),
        ('{"title": "JSON"}', "line 1: not a PubTator"),
        ("7|t|No annotations\n", "no annotations"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    path = tmp_path / "corpus.txt"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_corpus([path])
