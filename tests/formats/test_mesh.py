"""MeSH's files, read together."""

import gzip

import pytest

from meshstream_shared.errors import InputError
from meshstream_shared.formats.mesh import read_mesh, read_vocabulary, write_vocabulary
from meshstream_shared.mesh.supplements import Supplements
from tests.support.corpus import GOUT, TAMOXIFEN, VOCABULARY
from tests.support.nlm_fixtures import CONCEPT, QUALIFIERS, concepts_xml, mesh_xml


def saved(folder, *contents):
    paths = [folder / f"file{number}" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8-sig"))
    return paths


def test_nlms_two_files_in_any_order(tmp_path):
    vocabulary, supplements = read_mesh(saved(tmp_path, gzip.compress(concepts_xml()), mesh_xml()))
    assert list(vocabulary) == list(VOCABULARY)
    assert (supplements.qualifiers, supplements.concepts) == (QUALIFIERS, [CONCEPT])
    assert supplements.allowable_qualifiers[GOUT] == tuple(QUALIFIERS)
    assert supplements.allowable_qualifiers[TAMOXIFEN] == ()


def test_the_table_keeps_the_allowable_qualifiers(tmp_path):
    vocabulary, supplements = read_mesh(saved(tmp_path, mesh_xml()))
    write_vocabulary(vocabulary, tmp_path / "table", supplements)
    assert read_mesh([tmp_path / "table"])[1] == supplements
    assert list(read_vocabulary(tmp_path / "table")) == list(VOCABULARY)


def test_a_table_without_them_leaves_them_unknown(vocabulary_file):
    assert read_mesh([vocabulary_file])[1] == Supplements()


def test_tables_are_known_by_their_content(tmp_path, vocabulary_file):
    concept = '{"ui": "C000001", "name": "%s", "mapped_to": ["*D1"]}\r\n'
    paths = saved(
        tmp_path,
        "UI,Name\r\nQ000097,blood\r\n",
        '\n{"ui": "D1", "name": "citations", "allowable_qualifiers": ["blood"]}\n',
        '{"ui": "D1", "name": "Gout", "citations": 7}',
        concept % "old",
        concept % "new",
    )
    supplements = read_mesh([*paths, vocabulary_file])[1]
    assert supplements.qualifiers == {"blood": "Q000097"}
    assert supplements.allowable_qualifiers == {"D1": ("blood",)}
    assert supplements.frequencies == {"D1": 7}
    assert [(each.name, each.mapped_to) for each in supplements.concepts] == [("new", ("D1",))]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ([concepts_xml()], "None of the MeSH files holds descriptors"),
        ([mesh_xml(), mesh_xml()], "file1: .*Give only one"),
        ([mesh_xml(), concepts_xml()[:-9]], "file1: .*cut short"),
        (['{"ui": "D1", "citations": 1}\n{"ui": "D2"}'], "file0: .*line 2: .*`citations`"),
        (["ui,name,tree_numbers,entry_terms,allowable_qualifiers\nD1,A,,,blood"], "UI=name"),
        (['{"pmid": 1}'], "file0: cannot read MeSH"),
    ],
    ids=range(6),
)
def test_a_wrong_file_is_named(tmp_path, contents, cause):
    with pytest.raises(InputError, match=cause):
        read_mesh(saved(tmp_path, *contents))


def test_nlms_own_descriptors_carry_their_qualifiers(reference):
    folder = reference / "data" / "mesh"
    excerpt = folder / "desc2016.excerpt.xml"
    supplements = read_mesh([excerpt])[1]
    assert supplements.allowable_qualifiers["D000001"][0] == "analogs & derivatives"
    assert supplements.qualifiers["analogs & derivatives"] == "Q000031"
    assert read_mesh([excerpt, folder / "mesh-qualifiers.tsv"])[1].qualifiers["urine"] == "Q000652"
