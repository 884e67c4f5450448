"""Which format a file has, told from its content: exports are often misnamed."""

import re

from meshstream_shared.errors import InputError
from meshstream_shared.formats.readers.delimited import find_table, looks_tabular
from meshstream_shared.formats.readers.json_files import ENVELOPE
from meshstream_shared.formats.source import Source

_EXPORT_AGAIN = "Export the citations as PubMed (MEDLINE) text, RIS or CSV."
_REFUSED = {
    r"%PDF": f"it is a PDF. {_EXPORT_AGAIN}",
    r"\{\\rtf": "it is rich text (RTF). Save it as plain text.",
    r"(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body|title|h1)[\s>]": (
        "it is an HTML page, perhaps a server's error page. Download the file again."
    ),
    r"(?:%.*\n+)*@\w+\s*\{": f"it is BibTeX. {_EXPORT_AGAIN}",
    r'\{\s*"(?:source|bioctype|PubTator3)"(?s:.*)"passages"': "it is BioC. Use PubTator's format.",
    r'\{\s*"[^"]+"\s*:\s*\{\s*"0"\s*:': 'it is JSON by columns. In pandas, give orient="records".',
    r"%0 \w": f"it is EndNote's tagged format. {_EXPORT_AGAIN}",
    r"FN .*\nVR ": f"it is Web of Science's plain text. {_EXPORT_AGAIN}",
    r"version https://git-lfs": "it is a Git LFS pointer. Run `git lfs pull`.",
}
_OPENINGS = {
    r"<(?:\?xml|!DOCTYPE|!--|Pubmed|Medline|Delete|Descriptor|eFetchResult)": "pubmed_xml:read",
    # Other programs' XML, which that reader refuses by its root.
    r"<(?:xml|article|pmc-articleset|records|collection|mods\w*|rdf:RDF)[\s>]": "pubmed_xml:read",
    ENVELOPE.pattern: "json_files:read_values",
    r"\[\s*(?:[{\]]|\[\s*[\[{\]]|\Z)": "json_files:read_values",
    r'\{[ \t]*\n|\{.*[^}\s][ \t]*\n\s*"': "json_files:read_values",
    r"\{\s*[\"'}]": "json_files:read_lines",
}
# These may come after an exporter's banner or a damaged record, so the earliest line decides.
_LINES = {
    r"TY\s\s?[-–]\s": "ris:read",
    r"PMID ?[-–]\s": "medline:read",
    r"[^|\s]+\|t\|": "pubtator:read",
    r'\{ ?".*\}[ \t]*$': "json_files:read_lines",
}
_LINE = re.compile("|".join(f"^[ \t]*({pattern})" for pattern in _LINES), re.MULTILINE)
_CONTROLS = re.compile("[\0-\x08\x0e-\x1a]")
_NOT_PROSE = {".json", ".jsonl", ".ndjson", ".xml", ".ris", ".nbib", ".pubtator", ".xlsx"}


def recognise(source: Source) -> str:
    """The reader for this source, as module:function under `readers`."""
    if source.head_bytes.startswith(b"PK\x03\x04"):
        return "spreadsheet:read"
    if source.head_bytes.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or encrypted Office file. Save it as .xlsx or CSV.")
    head = source.head.lstrip()
    if not head:
        return "json_files:read_lines"
    for pattern, cause in _REFUSED.items():
        if re.match(pattern, head[:2000], re.IGNORECASE):
            raise InputError(cause)
    for pattern, reader in _OPENINGS.items():
        if re.match(pattern, head, re.IGNORECASE):
            return reader
    if len(_CONTROLS.findall(head, 0, 2000)) > 2 + min(len(head), 2000) // 50:
        raise InputError("it is not text in UTF-8, UTF-16 with a byte-order mark or Windows-1252.")
    return _by_lines(source)


def _by_lines(source: Source) -> str:
    line = _LINE.search(source.head)
    table = find_table(source)
    if table and not (line and source.head.count("\n", 0, line.start()) < table[1]):
        return "delimited:read"
    if line:
        return list(_LINES.values())[(line.lastindex or 1) - 1]
    if re.match(r"\s*(?:TI  |AB  |OWN |STAT)- ", source.head):
        return "medline:read"
    if looks_tabular(source):
        return "delimited:read"
    if source.suffix in _NOT_PROSE:
        raise InputError(f"its content is no citation format. It opens with {source.head[:40]!r}.")
    return "plain_text:read"
