"""False positives of the CRF: words that end like a neoplasm, and names that only hold one."""

import re
from collections.abc import Sequence

from meshstream.malignancy_tagger.terminology import is_head, is_lookalike
from meshstream.malignancy_tagger.words import stem

# Over stems, with the mention's last word in angle brackets.
_NAMES = re.compile(
    r"<tumor> (- )?necrosis (- )?factor"
    r"|> (- )?(retro)?virus|<lymphoma> (- )?(2|xl|extra|kinase)\b|paget.* <disease> of (the )?bone"
    r"|wilm (' )?(<tumor> (- )?1|tumor (- )?<1>)(?! (year|month|week|day|cm))( |$)"
    r"|<cancer> antigen (- )?\d"
    r"|<leukemia> (- )?inhibit\w+ factor"
    r"|<cancer> (research )?(institute|center|centre|society|hospital|council)\b"
    r"|<cancer> (genome atla|research uk|research fund|research campaign)\b"
    r"|comprehensive <cancer> network"
    r"|<cancer> and leukemia group|cancer and <leukemia> group"
    r"|(agency for research on|committee on|union against|research and treatment of) <cancer>"
    r"|(tropic|journal|institute) of <cancer>"
    r"|(association for|union for international) <cancer>"
)
_CONTEXT = 4


def is_false_positive(words: Sequence[str], first: int, stop: int) -> bool:
    """Whether the tokens from `first` up to `stop` are no neoplasm, whatever the CRF says."""
    own = [stem(word) for word in words[first:stop]]
    if any(map(is_lookalike, own)) and not any(map(is_head, own)):
        return True
    before = map(stem, words[max(stop - 1 - _CONTEXT, 0) : stop - 1])
    after = map(stem, words[stop : stop + _CONTEXT])
    return _NAMES.search(" ".join([*before, f"<{own[-1]}>", *after])) is not None
