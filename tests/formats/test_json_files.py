import gzip
import io
import json
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshstream_shared.formats.reading import read_stream
from meshstream_shared.intake import to_record
from tests.support.formats import read, read_with_faults


def lines(rows, separator="\n"):
    return separator.join(json.dumps(row, ensure_ascii=False) for row in rows)


LAYOUTS = {
    "lines": lines,
    "array": json.dumps,
    "indented array": lambda rows: json.dumps(rows, indent=2),
    "jq": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
    "training": lambda rows: '{"articles":[\n' + lines(rows, ",\n") + "\n]}\n",
    "training of 2013": lambda rows: "{'articles'=[\n" + lines(rows, ",\n") + "]}",
    "test set": lambda rows: json.dumps({"week": 3, "documents": rows, "total": 2}, indent=1),
}
ROWS = [{"pmid": n, "title": f"Title {n} " * 20} for n in range(1, 2001)]
rows = st.lists(
    st.fixed_dictionaries({"pmid": st.integers(1, 10**8), "title": st.text()}),
    min_size=1,
    max_size=4,
)


@given(rows)
def test_every_layout_gives_the_same_records(rows):
    for layout in LAYOUTS.values():
        assert read(layout(rows)) == list(map(to_record, rows))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_file_is_read_whole_or_up_to_the_cut(layout, pack):
    data = pack(LAYOUTS[layout](ROWS).encode())
    whole = read(data)
    assert [each.title for each in whole] == [row["title"] for row in ROWS]
    kept, faults = read_with_faults(data[: len(data) * 3 // 4])
    assert kept == whole[: len(kept)]
    assert len(kept) > 1400
    assert len(faults) == 1


def test_an_array_cut_between_records_is_not_taken_for_whole():
    records, (fault,) = read_with_faults('[{"pmid": 1},')
    assert len(records) == 1
    assert "cut short" in fault


def test_bad_lines_are_named_wherever_they_stand():
    data = b'oops\n{"pmid": 1, "title": "\xce\xb2"}\n\n[1]\n{"title": "\xff"}\n{"pmid": 2}'
    records, faults = read_with_faults(data, "a")
    assert [(each.id, each.title) for each in records] == [("1", "β"), ("2", "")]
    assert [fault.partition(":")[0] for fault in faults] == ["a, line 1", "a, line 4", "a, line 5"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_pythons_nan_is_no_value(layout):
    (record,) = read(LAYOUTS[layout]([{"title": 'In "NaN3", NaN', "abstract": float("nan")}]))
    assert (record.title, record.abstract) == ('In "NaN3", NaN', "")


def test_bioasqs_flaws_cost_only_their_own_record():
    good = '{"pmid":"1","abstractText":null,"title":"A","year":"19 Ju","meshMajor":["Mice"]},'
    records, (fault,) = read_with_faults(f'{{"articles":[\n{{"pmid":"2" oops}},\n{good}\n]}}')
    assert [(each.year, each.mesh) for each in records] == [(None, ["Mice"])]
    assert "record 1 (line 2): not JSON" in fault


def test_a_long_array_is_not_held_in_memory():
    stream = io.BytesIO(json.dumps([{"pmid": 1, "abstract": "x" * 20_000}] * 2000).encode())
    tracemalloc.start()
    count = sum(1 for _ in read_stream(stream, "a"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 2000
    assert peak < stream.tell() / 4


def test_a_line_from_a_live_pipe_is_read_before_the_next_arrives():
    out, into = os.pipe()
    with (
        ThreadPoolExecutor() as pool,
        os.fdopen(out, "rb") as source,
        os.fdopen(into, "wb") as sink,
    ):
        sink.write(b'{"pmid": 1}\n')
        sink.flush()
        assert pool.submit(next, read_stream(source, "pipe")).result(timeout=30).id == "1"
