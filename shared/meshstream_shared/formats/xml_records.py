"""Long XML files, one record at a time, with no entity expansion and no network."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from lxml import etree

from meshstream_shared.errors import InputError
from meshstream_shared.formats.source import Source
from meshstream_shared.intake import MAX_RECORD_SIZE

Element: TypeAlias = etree._Element


def xml_records(source: Source, roots: Sequence[str], tags: Sequence[str]) -> Iterator[Element]:
    """Each element with one of these tags. It is emptied when the next is asked for."""
    _check_opening(source.head, roots)
    # The text is decoded already, and a re-saved file's declaration may name the wrong encoding.
    parser = etree.XMLPullParser(
        tag=tags, encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False
    )
    pending, ended = 0, False
    try:
        for chunk in source.chunks():
            parser.feed(chunk.encode("utf-8", "surrogateescape"))
            pending += len(chunk)
            for element in _finished(parser):
                pending = 0
                yield element
            if pending > MAX_RECORD_SIZE:
                raise InputError(f"a record is longer than {MAX_RECORD_SIZE:,} characters")
        ended = True
        parser.close()
    except etree.XMLSyntaxError as error:
        # Closing also ends every element that is open, and would pass half a record for a whole.
        if not ended:
            yield from _finished(parser)
        if error.code == etree.ErrorTypes.ERR_RESERVED_XML_NAME:  # type: ignore[attr-defined]
            raise InputError(
                f"another XML document starts at line {error.lineno}. Give each its own file."
            ) from error
        raise InputError(
            f"the XML is cut short or damaged ({error.msg}). Download it again."
        ) from error


def _check_opening(head: str, roots: Sequence[str]) -> None:
    root = re.search(r"<([A-Za-z_][\w:.-]*)", re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", head))
    if "<!ENTITY" in (root.string[: root.start()] if root else head):
        raise InputError("it defines XML entities, which NLM never does. They are not expanded.")
    if not root:
        raise InputError("the XML ends before its first element. Download it again.")
    if root[1] not in roots:
        error = re.search(r"<ERROR>([^<]{1,200})", head)
        said = f" It reports: {error[1].strip()!r}." if error else ""
        raise InputError(f"it is XML, but its root is <{root[1][:40]}>, not <{roots[0]}>.{said}")


def _finished(parser: Any) -> Iterator[Element]:
    for _, element in parser.read_events():
        yield element
        element.clear()
        while element.getprevious() is not None and element.getparent() is not None:
            del element.getparent()[0]
