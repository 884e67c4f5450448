import gzip
import json
import os
import subprocess

import pytest
from typer.testing import CliRunner

from meshstream.cli import app
from meshstream.cli.outputs import writing
from meshstream_shared.errors import MeshstreamError
from tests.support import corpus
from tests.support.commands import MESHSTREAM, meshstream
from tests.support.formats import enriched
from tests.support.nlm_fixtures import CONCEPT, concepts_xml

NBIB = "PMID- 1\nTI  - Gout in β.\nMH  - *Podagra/therapy\nMH  - Gout\nMH  - Dragons\n"


def convert(*arguments, stdin=None):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)], input=stdin)


def test_standard_input_becomes_utf_8_in_any_locale():
    done = meshstream("convert", "-", stdin=NBIB, env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert json.loads(done.stdout)["title"] == "Gout in β."


def test_former_names_are_resolved_and_unknown_ones_counted(vocabulary_file):
    done = convert("-", "--vocabulary", vocabulary_file, stdin=NBIB)
    assert json.loads(done.stdout)["mesh"] == [corpus.GOUT, "Dragons"]
    assert "1 (1 distinct), such as 'Dragons'" in done.stderr


def test_names_are_resolved_in_every_answer(vocabulary_file, tmp_path):
    (tmp_path / "supp").write_bytes(concepts_xml())
    more = "MH  - Gout/*blood\nRN  - 0 (Inventamab)\nRN  - 0 (Aspirin)\nRN  - 0 (Aspirin/zinc)\n"
    mesh = ("--vocabulary", vocabulary_file, "--vocabulary", tmp_path / "supp")
    record = json.loads(convert("-", *mesh, stdin=NBIB + more).stdout)
    assert record["major"] == [corpus.GOUT]
    assert record["qualifiers"] == {corpus.GOUT: ["therapy", "blood"]}
    assert record["major_qualifiers"] == {corpus.GOUT: ["blood"]}
    assert record["supplementary"] == [CONCEPT.ui, "Aspirin/zinc"]


def test_a_bad_record_sets_the_status_and_the_rest_are_written(tmp_path):
    out = tmp_path / "out.jsonl.gz"
    done = convert("-", "-o", out, stdin='{"pmid": 1}\nnonsense\n{"pmid": 2}\n')
    assert done.exit_code == 1
    assert "standard input, line 2: not JSON" in done.stderr
    assert len(gzip.decompress(out.read_bytes()).splitlines()) == 2


@pytest.mark.parametrize("source", ["missing.xml", "busy.xml"])
def test_an_earlier_output_outlives_a_run_that_reads_nothing(tmp_path, source):
    (tmp_path / "busy.xml").write_text("<html>Busy</html>")
    out = tmp_path / "out.jsonl"
    out.write_text("earlier")
    assert isinstance(convert(tmp_path / source, "-o", out).exception, MeshstreamError)
    assert out.read_text() == "earlier"


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.html.gz"])
def test_an_interrupted_run_leaves_no_file(tmp_path, name):
    with pytest.raises(KeyboardInterrupt), writing(tmp_path / name) as writer:  # noqa: PT012
        writer.write(enriched())
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    out = tmp_path / "out.jsonl"
    out.touch(0o600)
    assert convert("-", "-o", out, stdin=NBIB).exit_code == 0
    assert out.stat().st_mode & 0o777 == 0o600


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text(NBIB, encoding="utf-8")
    (tmp_path / "link.jsonl").symlink_to(source)
    for given, out in ((source, source), (tmp_path, source), (source, tmp_path / "link.jsonl")):
        assert "also an input" in str(convert(given, "-o", out).exception)
    with source.open() as stdin:
        command = [*MESHSTREAM, "convert", "-", "-o", source]
        assert b"also an input" in subprocess.run(command, stdin=stdin, capture_output=True).stderr
    assert source.read_text(encoding="utf-8") == NBIB


def test_a_reader_that_leaves_early_causes_no_complaint(tmp_path):
    source = corpus.write_jsonl(tmp_path / "in.jsonl", corpus.records(500))
    out, into = os.pipe()
    os.close(out)
    done = subprocess.run([*MESHSTREAM, "convert", source], stdout=into, stderr=subprocess.PIPE)
    os.close(into)
    assert (done.returncode, done.stderr) == (0, b"")
