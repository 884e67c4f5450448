"""Reading bytes, and small records to write."""

import io

from meshstream_shared.formats.reading import read_stream
from meshstream_shared.formats.writing import write_records
from meshstream_shared.records import Enriched, Evidence, Heading, Malignancy


def read(data, name="input", **options):
    """The records in these bytes or this text, which must have no fault."""
    records, faults = read_with_faults(data, name, **options)
    assert faults == []
    return records


def read_with_faults(data, name="input", **options):
    faults = []
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return list(read_stream(stream, name, faults.append, **options)), faults


def written(records, format):
    stream = io.BytesIO()
    write_records(records, stream, format)
    return stream.getvalue()


def heading(ui, name, score=0.9, check_tag=False):
    return Heading(ui, name, score, check_tag, Evidence([], []))


def mention(text, within, field="title", uis=(), behavior="malignant", negated=False):
    start = within.index(text)
    return Malignancy(text, field, start, start + len(text), 0.95, list(uis), behavior, negated)


def enriched(**fields):
    blank = {"id": "1", "title": "", "abstract": "", "headings": [], "malignancies": []}
    return Enriched(schema=1, model="m1", related_source="local", related=[], **blank | fields)
