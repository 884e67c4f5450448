"""Identifiers, dates and lists as people and spreadsheets write them, each brought to one form."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from meshstream_shared.errors import RecordError

_PLACEHOLDERS = frozenset(
    ("", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "nil", "none", "null", "\\n")
)
_PMID_LABEL = re.compile(
    r"^(?:'|(?:pmid|pubmed|medline)[:\s]*|\S*ncbi\.nlm\.nih\.gov/(?:pubmed/)?)|/$", re.IGNORECASE
)
_DOI_LABEL = re.compile(r"^(?:doi:\s*|(?:https?://)?(?:dx\.|www\.)?doi\.org/\s*)+", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"([0-9]{1,18})(?:[.,]0{1,2})?")
_GROUPED_NUMBER = re.compile(r"([0-9]{1,3}(?:[,.'’\s][0-9]{3}){1,5})(?:[.,]0{1,2})?")
_EXPONENT_NUMBER = re.compile(r"[0-9][.,][0-9]{1,17}[eE]\+?[0-9]{1,2}")
_YEAR = re.compile(r"(?<![0-9])(?:1[5-9]|2[01])[0-9]{2}(?![0-9])")
_CLOCK = re.compile(r"[T\s][0-9]{1,2}:[0-9]{2}.*")
_DAY_AND_MONTH_FIRST = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2([0-9]{4})")
_DATE_FORMS = ("%Y %m %d", "%Y %b %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def is_placeholder(text: str) -> bool:
    """Whether this is one of the ways in which R, pandas, SQL and people write "no value"."""
    return text.strip().lower() in _PLACEHOLDERS


def whole_number(text: str) -> int:
    """Read 123, 123.0, 1,234 or 1.234E+3."""
    if match := _PLAIN_NUMBER.fullmatch(text) or _GROUPED_NUMBER.fullmatch(text):
        return int(re.sub("[^0-9]", "", match[1]))
    if _EXPONENT_NUMBER.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if len(number.as_tuple().digits) <= number.adjusted():
            raise RecordError(f"{text!r} was rounded by a spreadsheet; format the column as text")
        if number == int(number):
            return int(number)
    raise RecordError(f"{text[:40]!r} is not a whole number")


def pmid(text: str) -> str:
    """Read a PMID, also with a label before it or as a link to PubMed."""
    return str(whole_number(_PMID_LABEL.sub("", text)))


def doi(text: str) -> str:
    return _DOI_LABEL.sub("", text)


def year_in(text: str) -> int | None:
    """The first year in a free-form date such as "1998 Dec-1999 Jan"."""
    if match := _YEAR.search(text):
        return int(match[0])
    with suppress(RecordError):
        if _YEAR.match(digits := str(whole_number(text))[:4]):
            return int(digits)
    return None


def iso_date(text: str) -> str:
    """Read a date as YYYY-MM-DD. One that could be either of two days is refused."""
    day = _CLOCK.sub("", text).strip()
    with suppress(ValueError):
        return date.fromisoformat(day.replace("/", "-")).isoformat()
    if match := _DAY_AND_MONTH_FIRST.fullmatch(day):
        first, second = int(match[1]), int(match[3])
        # Dots are only ever written day first.
        if match[2] != "." and first != second and max(first, second) <= 12:
            raise RecordError(f"{day!r} could be day-first or month-first; write YYYY-MM-DD")
        month, day_of_month = (first, second) if second > 12 else (second, first)
        day = f"{match[4]} {month} {day_of_month}"
    for form in _DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(re.sub("[/.,-]", " ", day), form).date().isoformat()  # noqa: DTZ007
    raise RecordError(f"{text[:40]!r} is not a date; write YYYY-MM-DD")


def headings(text: str) -> list[str]:
    """Split a list of headings. Names hold commas, so a comma parts only UIs."""
    if re.fullmatch(r"[\s,\[\]'\"]*(?:D[0-9]{6,9}[\s,\[\]'\"]*)+", text):
        return re.findall(r"D[0-9]+", text)
    return [heading for part in re.split(r"[;|\n]", text) if (heading := part.strip())]
