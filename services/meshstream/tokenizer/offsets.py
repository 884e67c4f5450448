"""Where in a text each of the SVMs' words stands."""

from collections.abc import Iterator, Sequence

from meshstream.tokenizer.schemes import BREAK_POINTS
from meshstream_shared.text.forms import WORD

# The schemes that cut up the lower-cased text, and the characters that each deletes beforehand.
# Any other gives one form for each match of WORD.
_DELETED = {"scikit-learn": "", "treebank": "", "biomedical": BREAK_POINTS}


def offsets_of(words: Sequence[str], text: str, scheme: str) -> list[tuple[int, int]]:
    """The start and end of each of the words that the scheme made of this text."""
    if scheme in _DELETED:
        return list(_found_in_turn(words, text, _DELETED[scheme]))
    return [match.span() for match in WORD.finditer(text)]


def _found_in_turn(words: Sequence[str], text: str, deleted: str) -> Iterator[tuple[int, int]]:
    searched = text.lower().translate(str.maketrans("", "", deleted))
    # Lower case can be longer: "İ" becomes two characters.
    origins = [at for at, each in enumerate(text) if each not in deleted for _ in each.lower()]
    position = end = 0
    for word in words:
        # The Treebank's `` and '' stand for quotation marks, and so are not the text's own.
        found = -1 if word in ("``", "''") else searched.find(word, position)
        if found < 0:
            yield end, end
        else:
            position = found + len(word)
            end = origins[position - 1] + 1
            yield origins[found], end
