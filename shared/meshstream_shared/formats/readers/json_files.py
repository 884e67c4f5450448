"""JSON Lines, JSON arrays and BioASQ's training and test files."""

import json
import re
from collections.abc import Iterator
from typing import Any

from meshstream_shared.errors import InputError, RecordError
from meshstream_shared.formats.source import CHUNK_BYTES, DAMAGED_GZIP, Entry, Source
from meshstream_shared.intake import MAX_RECORD_SIZE, decode_json
from meshstream_shared.text.spellings import year_in

ENVELOPE = re.compile(
    r"""\{\s*(?:"\w+"\s*:\s*(?:"[^"]*"|[\w.-]+)\s*,\s*){0,20}"""
    r"""["'](?:articles|documents)["']\s*[:=]\s*\[""",
    re.IGNORECASE,
)
"""What opens a BioASQ file. Those of 2013 to 2015 have `{'articles'=[`, which is not JSON."""

_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
_AFTER_ENVELOPE = re.compile(r'\]\s*(?:,\s*"\w+"\s*:\s*(?:"[^"]*"|[\w.-]+)\s*)*\}')
_NEXT_LINE_OF_RECORD = re.compile(r'\n(?=,?\{")')
_TEXT_OR_NAN = re.compile(r'("(?:[^"\\]|\\.)*+"?)|NaN')
_CUT_SHORT = "the JSON is cut short. Download or export it again."


def read_lines(source: Source) -> Iterator[Entry]:
    for number, line in source.lines():
        if line := line.strip().removesuffix(","):
            try:
                yield Entry(f"line {number}", _fields(decode_json(_without_nan(line))))
            except RecordError as error:
                yield Entry(f"line {number}", error)


def read_values(source: Source) -> Iterator[Entry]:
    """Objects in an array, in BioASQ's envelope, or indented one after another as jq prints."""
    window = _Window(source.chunks())
    closing: re.Pattern[str] | None = None
    count = 0
    while window.skip_to_token():
        if closing and window.take(closing):
            closing = None
        elif not closing and window.take(ENVELOPE):
            closing = _AFTER_ENVELOPE
        elif not closing and window.take(re.compile(r"\[")):
            closing = re.compile(r"\]")
        else:
            count += 1
            place = f"record {count} (line {window.line})"
            yield Entry(place, _fields(window.take_value()))
    if window.damage:
        raise window.damage
    if closing:
        raise InputError(_CUT_SHORT)


def _without_nan(line: str) -> str:
    """Python writes a missing value from pandas as NaN, which is not JSON."""
    return _TEXT_OR_NAN.sub(lambda match: match[1] or "null", line) if "NaN" in line else line


def _fields(value: Any) -> Any:
    if isinstance(value, dict) and "meshMajor" in value and isinstance(value.get("year"), str):
        # BioASQ's training files have hundreds of thousands of years that are not years.
        value["year"] = year_in(value["year"])
    return value


class _Window:
    """The part of a long JSON text that is being read. It holds little more than one record."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self._decoder = json.JSONDecoder(strict=False)
        self._text = ""
        self._at = 0
        self.line = 1
        self.damage: Exception | None = None

    def skip_to_token(self) -> bool:
        while True:
            self.take(_BETWEEN_RECORDS)
            if len(self._text) - self._at >= CHUNK_BYTES or not self._widen():
                return self._at < len(self._text)

    def take(self, pattern: re.Pattern[str]) -> bool:
        if match := pattern.match(self._text, self._at):
            self._advance(match.end())
        return bool(match)

    def take_value(self) -> Any:
        """The next value, or a RecordError if it is damaged and the next line starts another."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deeply, or a number too long")
                if following := _NEXT_LINE_OF_RECORD.search(self._text, self._at):
                    self._advance(following.end())
                    return RecordError(f"not JSON: {cause}")
                if len(self._text) - self._at > MAX_RECORD_SIZE or not self._widen():
                    raise self.damage or InputError(
                        f"the JSON is cut short or damaged from line {self.line} on ({cause})."
                    ) from None
            else:
                self._advance(end)
                return value

    def _advance(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end

    def _widen(self) -> bool:
        """Double what is left, so that a long record is parsed only a few times."""
        rest = self._text[self._at :]
        more: list[str] = []
        try:
            for chunk in self._chunks:
                more.append(chunk)
                if sum(map(len, more)) > len(rest):
                    break
        except DAMAGED_GZIP as error:
            # Raised once the records that came before it have been read.
            self.damage = error
        self._text, self._at = "".join([rest, *more]), 0
        return bool(more)
