import gzip

import pytest

from meshstream_shared.errors import InputError
from meshstream_shared.formats.mti import attach, read_mti
from meshstream_shared.intake import to_record

OUTPUT = """\
7|*Asthma|C1|900|MH|RtM via: Asthma|TI;AB|MM;RC
7|*Podagra|C2|800|ET|Entry Term Replacement for "Gout";RtM via: Podagra|TI|MM
7|some protein, human|C3|700|NM||AB|MM
7|Aspirin|C4|600|HM|RtM via: a salt of it|AB|MM
7|Malaria|C5|0|MH-S|||RC|extra
------
7|Humans|C6|1000|CT|CT Text Lookup: human||MM
7|genetics|C7|1111|SH1|||MM
[2]: *** ERROR *** ERROR *** ERROR ***

8|Melanoma|C8|5|MH+|||RC
"""
HEADINGS = {"7": ["Humans", "Asthma", "Gout", "Aspirin", "Malaria"], "8": ["Melanoma"]}


@pytest.mark.parametrize(
    "content",
    [
        OUTPUT.encode(),
        gzip.compress(OUTPUT.encode(), mtime=0),
        OUTPUT.replace("\n", "\r\n").encode("utf-8-sig"),
        OUTPUT.encode("utf-16"),
        OUTPUT.encode() * 2,
    ],
    ids=["plain", "gzip", "windows", "utf-16", "repeated"],
)
def test_headings_come_with_the_check_tags_first(tmp_path, content):
    (tmp_path / "mti").write_bytes(content)
    assert read_mti(tmp_path / "mti") == HEADINGS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no headings"),
        (OUTPUT.encode() + b"9|Asth", "line 12"),
        (b'{"pmid": "1"}', "line 1"),
        (b'[{"pmid": "1"}]', "PMID"),
        (gzip.compress(OUTPUT.encode(), mtime=0)[:-20], "cut short"),
    ],
    ids=["empty", "cut line", "citations", "other json", "cut archive"],
)
def test_other_content_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "given").write_bytes(content)
    with pytest.raises(InputError, match=f"given: .*{cause}"):
        read_mti(tmp_path / "given")


def test_attach_changes_only_the_citations_with_output():
    fields = [{"pmid": 8}, {"pmid": 9, "mti": ["Gout"]}, {"pmid": 7, "deleted": True}]
    records = list(map(to_record, fields))
    covered, *others = attach(records, HEADINGS)
    assert (covered.mti, others) == (["Melanoma"], records[1:])


def test_real_output_of_mti_and_mtix(reference):
    detailed = read_mti(reference / "formats/samples/mti/detailed-2008-excerpt.txt")
    assert len(detailed) == 4
    assert "Zygapophyseal Joint" in detailed["15169547"]
    mtix = read_mti(reference / "formats/samples/mti/mtix-predictions.json")
    assert {pmid: len(uis) for pmid, uis in mtix.items()} == {"32770536": 13, "30455223": 4}
