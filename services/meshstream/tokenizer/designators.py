"""The letters and numbers that tell twins apart: hepatitis B from C, and type 1 from type 2."""

from itertools import compress, count
from operator import itemgetter

from meshstream_shared.text.caching import text_cache
from meshstream_shared.text.forms import STOP_WORDS, term_of

_ARABIC = {
    roman: str(number)
    for number, roman in enumerate("i ii iii iv v vi vii viii ix x xi xii xiii".split(), 1)  # noqa: SIM905
}
_ROMAN = {arabic: roman for roman, arabic in _ARABIC.items()}
_CONJUNCTIONS = ("and", "or")


def designator_of(form: str) -> str:
    """The letter or the number in Arabic digits; empty for any other word."""
    if form in _ARABIC:
        return _ARABIC[form]
    return form if form.isascii() and (len(form) == 1 or form.isdigit()) else ""


def in_other_numerals(forms: list[str]) -> list[str]:
    """Roman for Arabic, and the reverse. A first word is left, since "I" may be a pronoun."""
    return forms[:1] + [_ARABIC.get(form) or _ROMAN.get(form, form) for form in forms[1:]]


@text_cache
def _parts(form: str) -> tuple[str, str]:
    """The term that the word has by itself, and its designator."""
    designator = designator_of(form)
    if form.isupper() and form.isascii():
        return term_of(form.lower()).upper(), ""
    is_letter = len(form) == 1 and form.isalpha() and form.isascii() and form not in STOP_WORDS
    return form if is_letter else term_of(form), designator


def designated_terms(forms: list[str]) -> str:
    """Each designator is also joined to the word that it follows, or that its list follows."""
    parts = list(map(_parts, forms))
    terms = list(map(itemgetter(0), parts))
    padded = ["", *forms, ""]
    head, last = "", None
    for place in compress(count(), map(itemgetter(1), parts)):
        before, form, after = padded[place : place + 3]
        if not (last == place - 1 or (last == place - 2 and before in _CONJUNCTIONS)):
            head = terms[place - 1] if place else ""
        last = place
        # Two numbers in a row are a decimal or a range.
        if head and not (form.isdigit() and (before.isdigit() or after.isdigit())):
            term, designator = parts[place]
            terms[place] = f"{term} {head}_{designator}".lstrip()
    return " ".join(filter(None, terms))


def designated_name_terms(forms: list[str]) -> str:
    """A leading number stays in, although no text's terms have it, so that "2-naphthol" never
    passes for present in a text about "1-naphthol"."""
    terms = designated_terms(forms)
    return f"{forms[0]} {terms}" if forms and forms[0].isdigit() else terms
