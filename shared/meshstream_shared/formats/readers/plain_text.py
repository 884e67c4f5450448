"""Plain text, taken as one abstract."""

import re
from collections.abc import Iterator

from meshstream_shared.errors import InputError
from meshstream_shared.formats.source import Entry, Source
from meshstream_shared.records import MAX_TEXT_CHARACTERS


def read(source: Source) -> Iterator[Entry]:
    # The head is longer than any abstract, so it is enough to tell what is not one.
    text = source.head.strip()
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"it is in no citation format, and as one abstract it is over the limit of "
            f"{MAX_TEXT_CHARACTERS:,} characters."
        )
    if re.fullmatch(r"[0-9\s,;]+", text):
        raise InputError("it holds only numbers. For PMIDs, export their records from PubMed.")
    if len(re.findall(r"\bPMID: ?[0-9]+", text)) > 1 and re.match(r"1[.:] ", text):
        raise InputError("it is PubMed's summary or abstract text. Export the format `PubMed`.")
    if len(re.findall(r"^(?:TI *[-:] |T1 |Title(?::|$))", text, re.MULTILINE)) > 1:
        raise InputError("it holds several records in an unknown layout. Export them as RIS.")
    if re.match(r'(?:"[^"]*" )*"(?:pmid|title|abstract)" "', text, re.IGNORECASE):
        raise InputError("it is a table with spaces between its cells. Save it as CSV.")
    if re.search(r'"(?:pmid|title|abstract)" ?:|<PubmedArticle', text, re.IGNORECASE):
        raise InputError("it holds JSON or XML after other text. Remove what comes before it.")
    lines = (line.strip() for _, line in source.lines())
    yield Entry("line 1", {"abstract": "\n".join(lines).strip()})
