"""Finds the vocabulary's phrases in text, and the abbreviations that the text gives them."""

from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream.tokenizer.phrases import MAX_WORDS, Phrases
from meshstream_shared.arrays.kernels import kernel
from meshstream_shared.arrays.lexicon import (
    HASH_SEED,
    Keys,
    Tokens,
    as_bytes,
    extended,
    number_of,
    scrambled,
)
from meshstream_shared.text.abbreviations import bracketed_words
from meshstream_shared.work import MatchKind

_LAST_WORD_COLUMN = 2
_ACRONYM = int(MatchKind.ACRONYM)
_ABBREVIATION = int(MatchKind.ABBREVIATION)


class Words(NamedTuple):
    """The words of a batch of texts, laid end to end."""

    characters: NDArray[np.uint32]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    form_bytes: NDArray[np.uint8]
    """Each word's form in UTF-8, followed by a space."""
    form_keys: Keys
    text_starts: NDArray[np.int64]
    """The first word of each text."""
    in_parentheses: NDArray[np.bool_]
    """Whether the word stands alone between "(" and ")"."""

    @classmethod
    def of(cls, texts: list[str], pieces: list[list[str]], forms: list[str]) -> Self:
        """For each text, `pieces` has its gaps and words in turn, and `forms` its spaced forms."""
        # Each text has one gap more than it has words. A line break after it evens the count, so
        # that the gaps stay at even places across the whole batch.
        evened = chain.from_iterable(chain.from_iterable((each, "\n") for each in pieces))
        bounds = np.cumsum(np.fromiter(map(len, evened), np.int64))
        is_word = np.ones(len(bounds) // 2, bool)
        is_word[np.cumsum([len(each) // 2 + 1 for each in pieces], dtype=np.int64) - 1] = False
        starts, ends = bounds[0::2][is_word], bounds[1::2][is_word]
        joined = "".join(f"{text}\n" for text in texts)
        tokens = Tokens.of(forms)
        return cls(
            characters=np.frombuffer(bytearray(joined, "utf-32-le", "surrogatepass"), np.uint32),
            starts=starts,
            ends=ends,
            form_bytes=as_bytes("".join(f"{each} " for each in forms if each)),
            form_keys=tokens.keys,
            text_starts=tokens.starts,
            in_parentheses=_in_parentheses(joined, starts, ends),
        )


def _in_parentheses(
    text: str, starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.bool_]:
    end_at = np.zeros(len(text), np.int32)
    for match in bracketed_words(text):
        if match[0] == f"({match[1]})":
            end_at[match.start(1)] = match.end(1)
    return np.equal(end_at[starts], ends)


@kernel
def find_phrases(words: Words, phrases: Phrases) -> NDArray[np.int64]:
    """One row per match, text by text: phrase, first word, last word, kind and `longest`.

    Words are numbered across the whole batch. `longest` is 0 inside a longer match.
    """
    form_starts = np.zeros(len(words.starts) + 1, np.int64)
    count = 0
    for place, byte in enumerate(words.form_bytes):
        if byte == 32:
            count += 1
            form_starts[count] = place + 1
    found = [(0, 0, 0, 0, 0) for _ in range(0)]
    for text in range(len(words.text_starts) - 1):
        end = words.text_starts[text + 1]
        defined = {np.uint64(0): 0}
        covered = -1
        for first in range(words.text_starts[text], end):
            if _is_capitalized(words, first) and words.form_keys[first] in defined:
                # The author's own definition overrides whatever MeSH means by these letters.
                found.append((defined[words.form_keys[first]], first, first, _ABBREVIATION, 1))
                continue
            before = len(found)
            state = HASH_SEED
            for last in range(first, min(first + MAX_WORDS, end)):
                if last > first and _ends_clause(words, last - 1):
                    break
                for byte in words.form_bytes[form_starts[last] : form_starts[last + 1] - 1]:
                    state = extended(state, byte)
                phrase = number_of(phrases.lexicon, scrambled(state))
                if phrase >= 0 and _is_plausible(words, first, last, phrases, phrase):
                    found.append((phrase, first, last, int(phrases.kinds[phrase]), 0))
            if len(found) > before and found[-1][_LAST_WORD_COLUMN] > covered:
                phrase, _, covered, kind, _ = found[-1]
                found[-1] = (phrase, first, covered, kind, 1)
                if covered + 1 < end and _abbreviates(words, covered + 1, first):
                    defined[words.form_keys[covered + 1]] = phrase
    table = np.empty((len(found), 5), np.int64)
    for place, match in enumerate(found):
        for column in range(5):
            table[place, column] = match[column]
    return table


@kernel
def _is_plausible(words: Words, first: int, last: int, phrases: Phrases, phrase: int) -> Any:
    if phrases.kinds[phrase] == _ACRONYM:
        return first == last and _is_capitalized(words, first)
    # Words that MeSH writes as one may be split, but "an ion" is no anion.
    is_split = last - first >= phrases.words[phrase]
    return not (is_split and _is_short_and_loose(words, first, last))


@kernel
def _is_short_and_loose(words: Words, first: int, last: int) -> Any:
    spaced = words.characters[words.ends[first]] == 32
    shortest = min(words.ends[first] - words.starts[first], words.ends[last] - words.starts[last])
    return spaced and shortest <= 3 and not _is_capitalized(words, first)


@kernel
def _is_capitalized(words: Words, word: int) -> bool:
    """Whether the word has a capital after its first letter, as acronyms do."""
    for character in words.characters[words.starts[word] + 1 : words.ends[word]]:
        if 65 <= character <= 90:
            return True
    return False


@kernel
def _ends_clause(words: Words, word: int) -> Any:
    """Whether punctuation and a space follow. "E. coli" and "1,25-" do not end anything."""
    mark = words.characters[words.ends[word]]
    if words.starts[word + 1] - words.ends[word] < 2:
        return False
    is_stop = mark == ord(".") and words.ends[word] - words.starts[word] > 2
    return is_stop or mark == ord(",") or mark == ord(";") or mark == ord(":")


@kernel
def _abbreviates(words: Words, word: int, first: int) -> Any:
    """Whether the word is a short form of the phrase before it, which begins at word `first`."""
    characters = words.characters
    return (
        words.in_parentheses[word]
        and characters[words.starts[word]] | 32 == characters[words.starts[first]] | 32
        and _is_capitalized(words, word)
    )
