"""A citation's features, as hashes whose low bits say which group each belongs to."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from meshstream_shared.arrays.lexicon import Keys, Tokens
from meshstream_shared.arrays.sparse import Sparse, starts_of
from meshstream_shared.text.caching import text_cache
from meshstream_shared.work import MATCH, Work, unpack


class Group(IntEnum):
    WORD = 0
    PAIR = 1
    TITLE_WORD = 2
    MATCH = 3
    BRANCH = 4
    JOURNAL = 5


GROUP_BITS = np.uint64(7)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_JOURNAL_WORD = re.compile(r"[^\W\d_]{3,}")


def features_of(batch: Sequence[Work], branches: Sparse | None) -> Tokens:
    """Words and word pairs; given `branches`, also title words, matches and the journal."""
    titles = Tokens.of([work.title_words for work in batch])
    abstracts = Tokens.of([work.abstract_words for work in batch])
    groups = [
        (_owners(text), keys, group)
        for text in (titles, abstracts)
        for keys, group in ((text.keys, Group.WORD), (pair_keys(text), Group.PAIR))
    ]
    if branches is not None:
        owners, matches = unpack([work.matches for work in batch], MATCH)
        longest = matches["longest"] == 1
        above = branches.take(matches["row"][longest])
        journals = Tokens.of([_journal_words(work.citation.journal or "") for work in batch])
        groups += [
            (_owners(titles), titles.keys, Group.TITLE_WORD),
            (owners, number_keys(matches["row"]), Group.MATCH),
            (owners[longest][above.owners()], number_keys(above.columns), Group.BRANCH),
            (_owners(journals), journals.keys, Group.JOURNAL),
        ]
    owners = np.concatenate([owner for owner, _, _ in groups])
    keys = np.concatenate([in_group(keys, group) for _, keys, group in groups])
    # A text's last word starts no pair, which `pair_keys` marks with a zero.
    real = keys > GROUP_BITS
    owners, keys = owners[real], keys[real]
    order = np.argsort(owners, kind="stable")
    return Tokens(starts_of(np.bincount(owners, minlength=len(batch))), keys[order])


def in_group(keys: Keys, group: Group) -> Keys:
    return (keys & ~GROUP_BITS) | np.uint64(group)


def pair_keys(text: Tokens) -> Keys:
    """For each word, the key of the pair that it starts."""
    pairs = text.keys * _ODD + np.roll(text.keys, -1)
    pairs[text.starts[1:][np.diff(text.starts) > 0] - 1] = 0
    return pairs


def number_keys(numbers: NDArray[np.integer]) -> Keys:
    return (numbers.astype(np.uint64) + np.uint64(1)) * _ODD


def _owners(text: Tokens) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(text.starts) - 1), np.diff(text.starts))


@text_cache
def _journal_words(journal: str) -> str:
    """The starts of its words, on which "J Neurosci" and "The Journal of Neuroscience" agree."""
    name = re.split(r" [:=(]", journal.lower())[0]
    words = [word for word in _JOURNAL_WORD.findall(name) if word not in ("the", "and", "journal")]
    return " ".join(
        {word[:size]: None for word in words for size in (3, 4, 6) if len(word) >= size}
    )
