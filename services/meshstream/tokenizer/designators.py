"""The letters and numbers that tell twins apart: hepatitis B from C, and type 1 from type 2."""

from meshstream.tokenizer.forms import STOP_WORDS, term_of
from meshstream_shared.text.caching import text_cache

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
    terms: list[str] = []
    head = before = ""
    for form, after in zip(forms, [*forms[1:], ""], strict=False):
        term, designator = _parts(form)
        if term:
            terms.append(term)
        if not designator:
            head = head if form in _CONJUNCTIONS and _parts(before)[1] else term
        # Two numbers in a row are a decimal or a range.
        elif head and not (form.isdigit() and (before.isdigit() or after.isdigit())):
            terms.append(f"{head}_{designator}")
        before = form
    return " ".join(terms)


def designated_name_terms(forms: list[str]) -> str:
    """A leading number stays in, although no text's terms have it, so that "2-naphthol" never
    passes for present in a text about "1-naphthol"."""
    terms = designated_terms(forms)
    return f"{forms[0]} {terms}" if forms and forms[0].isdigit() else terms
