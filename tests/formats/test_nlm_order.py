"""Which of NLM's files are read, and in what order."""

import json

import pytest

from meshstream_shared.formats.nlm_order import PubmedFile, in_spans
from meshstream_shared.formats.reading import input_files, read_records
from tests.support import corpus
from tests.support.commands import meshstream
from tests.support.nlm_fixtures import write_pubmed


@pytest.fixture
def chosen(tmp_path):
    """The serials that are read from folders that hold these, and the notices."""

    def choose(**folders):
        for name, serials in folders.items():
            for serial in serials.split():
                write_pubmed(tmp_path / name, serial, [])
        notices = []
        files = input_files([tmp_path / name for name in folders], notices.append)
        return " ".join(path.name[6:13] for path in files), " ".join(notices)

    return choose


def test_nlm_s_files_are_sorted_and_others_keep_their_places(tmp_path):
    names = ["z.ris", "pubmed27n0001.xml", "a.ris", "pubmed26n1400.xml.gz", "pubmed26n0002.xml.gz"]
    for name in names:
        (tmp_path / name).touch()
    files = input_files(tmp_path / name for name in names)
    assert [names.index(path.name) for path in files] == [0, 4, 2, 3, 1]


def test_folders_are_merged_in_nlm_s_order(chosen):
    assert chosen(updates="26n0003", more="26n0002 26n0004", baseline="26n0001") == (
        "26n0001 26n0002 26n0003 26n0004",
        "",
    )


@pytest.mark.parametrize(
    ("folders", "read"),
    [
        ({"baseline": "26n0001 27n0001", "updates": "26n0002 27n0002"}, "27n0001 27n0002"),
        ({"a": "26n0001 26n0002", "b": "27n0001 27n0002"}, "27n0001 27n0002"),
        ({"baseline": "26n1333 26n1334 27n1399 27n1400"}, "27n1399 27n1400"),
        ({"updates": "26n0003 26n0004", "b": "27n0001 27n0002"}, "27n0001 27n0002"),
        ({"baseline": "25n0001 26n0001 26n0002 27n0001"}, "26n0001 26n0002 27n0001"),
    ],
)
def test_a_newer_baseline_supersedes_older_files(chosen, folders, read):
    files, notices = chosen(**folders)
    assert files == read
    assert "supersedes" in notices


@pytest.mark.parametrize("newer", ["27n0001", "27n0001 27n0003", "27n1400"])
def test_part_of_a_baseline_supersedes_nothing(chosen, newer):
    files, notices = chosen(baseline=f"26n0001 26n0002 {newer}", updates="26n0003")
    assert files == f"26n0001 26n0002 26n0003 {newer}"
    assert "partly downloaded" in notices


@pytest.mark.parametrize("folder", ["pubmed", "baseline"])
@pytest.mark.parametrize("newer", ["26n0001", "26n0001 26n0002 26n0003"])
def test_nor_do_a_baseline_s_first_files_replace_an_older_one_s_last(chosen, folder, newer):
    files, notices = chosen(**{folder: f"25n1273 25n1274 {newer}"})
    assert files == f"25n1273 25n1274 {newer}"
    assert "partly downloaded" in notices


def test_nor_does_one_that_is_being_downloaded(chosen, tmp_path):
    (tmp_path / "baseline").mkdir()
    (tmp_path / "baseline/pubmed27n0002.xml.gz.part").touch()
    assert chosen(baseline="26n0001 27n0001")[0] == "26n0001 27n0001"


def test_nor_do_a_new_year_s_updates(chosen):
    assert chosen(baseline="26n0001", updates="26n0002 27n1401") == ("26n0001 26n0002 27n1401", "")


def test_a_file_that_is_named_is_always_read(tmp_path):
    old, new = (write_pubmed(tmp_path, serial, []) for serial in ("26n0001", "27n0001"))
    assert input_files([new, old]) == [old, new]
    assert old in input_files([tmp_path, old])


def test_a_python_caller_is_told_what_is_left_out(tmp_path, caplog):
    write_pubmed(tmp_path, "26n0001", corpus.records(2))
    write_pubmed(tmp_path, "27n0001", corpus.records(1))
    assert [each.id for each in read_records(tmp_path)] == ["1"]
    assert "supersedes pubmed26n0001.xml.gz" in caplog.text


def test_a_command_says_so_once(tmp_path):
    write_pubmed(tmp_path / "baseline", "26n0001", corpus.records(3))
    write_pubmed(tmp_path / "updates", "26n0002", corpus.records(1, first_pmid=4))
    write_pubmed(tmp_path / "baseline", "27n0001", corpus.records(1))
    write_pubmed(tmp_path / "updates", "27n0002", corpus.records(1, first_pmid=5))
    done = meshstream("convert", tmp_path / "updates", tmp_path / "baseline")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["1", "5"]
    assert done.stderr.count("supersedes pubmed26n0001.xml.gz to pubmed26n0002.xml.gz") == 1


def test_many_files_are_named_briefly():
    files = [PubmedFile(2026, number) for number in (1, 2, 3, 5, 7, 9, 11)] + [PubmedFile(2027, 12)]
    assert in_spans(files).replace("pubmed", "").replace(".xml.gz", "") == (
        "26n0001 to 26n0003, 26n0005, 26n0007, ..., 27n0012"
    )
