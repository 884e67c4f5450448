"""Slips in a pasted search. Taken for the words of a phrase, they would lose records unseen."""

import re

from meshstream.screening.phrases import BROKEN_WORD, SHORTEST_STEM, words
from meshstream.screening.syntax import Term, TermError

_LINE_NUMBER = re.compile(r"(?<!\S)#\d{1,3}\b|^\d{1,3}[.:](?!\S)")
_LABEL = re.compile(r"^.{0,60}?[^\W\d]:(?!\S)")
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
_STRAY_OPERATOR = re.compile(
    r"(?:^| )((?i:and|or|not|adj\d*|(?:near|next|pre|w)/\d+)|NEAR|NEXT|&)(?= )"
)
_QUOTED_OPERATOR = re.compile(r" (AND|OR|NOT) ")
_ONE_WORD = re.compile(r"(?!(?:AND|OR|NOT)[A-Z]?[a-z])\w\S*")
_TAG_EACH = "Tag each term and join them with AND, OR or NOT, or put a phrase in quotes."


def refuse_leftovers(term: Term, text: str) -> None:
    """What was copied along with a search: its numbers, its labels, the markup of its page."""
    if entity := _ENTITY.search(text):
        raise TermError(f"{entity[0]} is HTML.", "Write the character that it stands for.")
    if term.is_quoted:
        return
    if number := _LINE_NUMBER.search(text):
        suggestion = "Write one search, with each line's terms in brackets and no numbers."
        raise TermError(f"{number[0]!r} is a line of a search history.", suggestion)
    if label := _LABEL.search(text):
        raise TermError(f"{label[0]!r} looks like a label.", "Remove it, or put a name in quotes.")


def refuse_doubtful_phrase(term: Term, text: str) -> None:
    if term.is_quoted:
        if not text.isupper() and (operator := _QUOTED_OPERATOR.search(text)):
            suggestion = "Quote and tag each term, or write the word in small letters."
            raise TermError(f"These quotes hold {operator[1]}.", suggestion)
    elif operator := _STRAY_OPERATOR.search(text):
        raise TermError(f"{operator[1]!r} is no operator here.", _TAG_EACH)
    elif term.lacks_operator and not _ONE_WORD.fullmatch(text):
        suggestion = "Start it with AND, OR or NOT, and a space."
        raise TermError("No operator joins this to the term before it.", suggestion)
    elif term.has_own_line and text[0].isupper() and not BROKEN_WORD.search(text):
        raise TermError("The first line of this has no tag.", f"Remove a title. {_TAG_EACH}")
    _refuse_wildcards(text)


def _refuse_wildcards(text: str) -> None:
    if wildcard := re.search(r"\w([$#?])", text):
        raise TermError(f"PubMed has no wildcard {wildcard[1]}.", "Use *, or spell each form out.")
    if re.search(r"[ \\]\*", text):
        raise TermError("A * must touch its stem.", "Remove what stands between them.")
    if "*" in text and len(words(text.partition("*")[0])) < SHORTEST_STEM:
        problem = f"PubMed needs {SHORTEST_STEM} characters before a *."
        raise TermError(problem, "Lengthen the stem, or spell each form out.")
