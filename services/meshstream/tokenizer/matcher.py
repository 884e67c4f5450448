"""Finds the vocabulary's phrases in text, and the abbreviations that the text gives them."""

from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meshstream.tokenizer.phrases import MAX_WORDS, Phrases
from meshstream_shared.arrays.kernels import kernel, subroutine
from meshstream_shared.arrays.lexicon import (
    HASH_SEED,
    Keys,
    Tokens,
    as_bytes,
    extended,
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
    def of(cls, texts: list[str], words: list[list[str]], forms: list[str]) -> Self:
        """For each text, `words` has its words as they stand, and `forms` their spaced forms."""
        joined = "".join(f"{text}\n" for text in texts)
        characters = _code_points(joined)
        spaced = _code_points(" ".join(chain(*words, [""])))
        starts, ends = _spans(characters, spaced, np.flatnonzero(spaced == 32))
        tokens = Tokens.of(forms)
        return cls(
            characters=characters,
            starts=starts,
            ends=ends,
            form_bytes=as_bytes("".join(f"{each} " for each in forms if each)),
            form_keys=tokens.keys,
            text_starts=tokens.starts,
            in_parentheses=_in_parentheses(joined, starts, ends),
        )


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)


@kernel
def _spans(
    text: NDArray[np.uint32], spaced_words: NDArray[np.uint32], spaces: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each word starts and ends. Nothing between two words could begin one."""
    starts, ends = np.empty(len(spaces), np.int64), np.empty(len(spaces), np.int64)
    place = first = 0
    for word, space in enumerate(spaces):
        while text[place] != spaced_words[first]:
            place += 1
        starts[word], ends[word] = place, place + space - first
        place, first = ends[word], int(space) + 1
    return starts, ends


def _in_parentheses(
    text: str, starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.bool_]:
    end_at = np.zeros(len(text), np.int32)
    for match in bracketed_words(text):
        if match[0] == f"({match[1]})":
            end_at[match.start(1)] = match.end(1)
    return np.equal(end_at[starts], ends)


class Runs(NamedTuple):
    """Every stretch of words within a clause that is short enough to be a phrase."""

    starts: NDArray[np.int64]
    """Word w begins the runs from `starts[w]` to `starts[w + 1]`, each a word longer."""
    keys: Keys

    @classmethod
    def of(cls, words: Words) -> Self:
        return cls(*_runs(words, np.append(0, np.flatnonzero(words.form_bytes == 32) + 1)))


@kernel
def _runs(words: Words, form_starts: NDArray[np.int64]) -> tuple[NDArray[np.int64], Keys]:
    characters, starts, ends, form_bytes, _, text_starts, _ = words
    sizes = np.full(len(starts), 1, np.int64)
    for text in range(len(text_starts) - 1):
        for word in range(text_starts[text + 1] - 2, text_starts[text] - 1, -1):
            gap, length = starts[word + 1] - ends[word], ends[word] - starts[word]
            if not _ends_clause(characters[ends[word]], gap, length):
                sizes[word] = min(sizes[word + 1] + 1, MAX_WORDS)
    bounds = np.zeros(len(sizes) + 1, np.int64)
    for word, size in enumerate(sizes):
        bounds[word + 1] = bounds[word] + size
    keys = np.empty(bounds[-1], np.uint64)
    # Each word extends all the runs that are open at once, which the CPU does side by side.
    states = np.empty(MAX_WORDS, np.uint64)
    for last in range(len(starts)):
        states[last % MAX_WORDS] = HASH_SEED
        for place in range(form_starts[last], form_starts[last + 1] - 1):
            byte = form_bytes[place]
            for slot in range(MAX_WORDS):
                states[slot] = extended(states[slot], byte)
        for first in range(max(last - MAX_WORDS + 1, 0), last + 1):
            if last - first < sizes[first]:
                keys[bounds[first] + last - first] = scrambled(states[first % MAX_WORDS])
    return bounds, keys


def find_phrases(words: Words, runs: Runs, phrases: Phrases) -> NDArray[np.int64]:
    """One row per match, text by text: phrase, first word, last word, kind and `longest`.

    Words are numbered across the whole batch. `longest` is 0 inside a longer match.
    """
    numbers = phrases.sieve.numbers(runs.keys)
    return _matches(words, runs.starts, numbers, phrases.kinds, phrases.words)


@kernel
def _matches(
    words: Words,
    run_starts: NDArray[np.int64],
    run_phrases: NDArray[np.int64],
    kinds: NDArray[np.uint8],
    phrase_words: NDArray[np.uint8],
) -> NDArray[np.int64]:
    characters, starts, ends, _, form_keys, text_starts, in_parentheses = words
    capitalized = _capitalized(characters, starts, ends)
    found = [(0, 0, 0, 0, 0) for _ in range(0)]
    for text in range(len(text_starts) - 1):
        end = text_starts[text + 1]
        defined = {np.uint64(0): 0}
        covered = -1
        for first in range(text_starts[text], end):
            if capitalized[first] and form_keys[first] in defined:
                # The author's own definition overrides whatever MeSH means by these letters.
                found.append((defined[form_keys[first]], first, first, _ABBREVIATION, 1))
                continue
            before = len(found)
            for run in range(run_starts[first], run_starts[first + 1]):
                phrase, last = run_phrases[run], first + run - run_starts[first]
                if phrase < 0:
                    continue
                if kinds[phrase] == _ACRONYM:
                    is_plausible = first == last and capitalized[first]
                else:
                    # Words that MeSH writes as one may be split, but "an ion" is no anion.
                    is_split = last - first >= phrase_words[phrase]
                    is_short = min(ends[first] - starts[first], ends[last] - starts[last]) <= 3
                    is_loose = characters[ends[first]] == 32 and not capitalized[first]
                    is_plausible = not (is_split and is_short and is_loose)
                if is_plausible:
                    found.append((phrase, first, last, int(kinds[phrase]), 0))
            if len(found) > before and found[-1][_LAST_WORD_COLUMN] > covered:
                phrase, _, covered, kind, _ = found[-1]
                found[-1] = (phrase, first, covered, kind, 1)
                short = covered + 1
                is_bracketed = short < end and in_parentheses[short] and capitalized[short]
                if (
                    is_bracketed
                    and characters[starts[short]] | 32 == characters[starts[first]] | 32
                ):
                    defined[form_keys[short]] = phrase
    table = np.empty((len(found), 5), np.int64)
    for place, match in enumerate(found):
        for column in range(5):
            table[place, column] = match[column]
    return table


@subroutine
def _capitalized(
    characters: NDArray[np.uint32], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether each word has a capital after its first letter, as acronyms do."""
    capitalized = np.zeros(len(starts), np.bool_)
    for word in range(len(starts)):
        for place in range(starts[word] + 1, ends[word]):
            capitalized[word] |= 65 <= characters[place] <= 90
    return capitalized


@subroutine
def _ends_clause(mark: int, gap: int, word_length: int) -> bool:
    """Whether punctuation and a space follow. "E. coli" and "1,25-" do not end anything."""
    is_stop = mark == ord(".") and word_length > 2
    return gap > 1 and (is_stop or mark == ord(",") or mark == ord(";") or mark == ord(":"))
