"""What only looks like a neoplasm: a word with the same ending, or a thing named after one."""

import re
from collections.abc import Iterable, Mapping

from meshstream.malignancy_tagger.finding.names import Name
from meshstream.malignancy_tagger.terminology import is_head, is_lookalike
from meshstream.malignancy_tagger.words import Passage

_INSTITUTIONS = {"institute", "center", "centre", "society", "hospital", "council", "foundation"}
# Over the stems after a mention, and before it. These hold for the names that no terminology has.
_GENE_OR_VIRUS = re.compile(
    r"(?:retro|polyoma|(?:associated )?herpes? ?)?virus"
    r"|(?:\w+ )?viral oncogene|associated oncogene"
    r"|(?:(?:associated|derived|differentiation|susceptibility|amplified|specific) ){0,2}"
    r"(?:gene|protein|antigen|transcript) \d+ (?![.%,/] \d|%|year|month|week|day)"
)
_NUMBER_OR_PROTEIN = re.compile(r"\d (?:\(|gene|protein)|protein\b")
_ALTERED_IN = re.compile(
    r"\b(?:absent|deleted|mutated|amplified|(?:over|up|down) ?(?:express|regulat)ed) in $"
)
_CONTEXT = 8


def named_tokens(names: Iterable[Name]) -> dict[int, bool]:
    """The tokens that are in a name, and whether that is a tumor's and no other thing's."""
    tumors_first = sorted(names, key=lambda name: not name.is_tumor)
    return {at: is_tumor for first, stop, is_tumor in tumors_first for at in range(first, stop)}


def is_false_positive(passage: Passage, first: int, stop: int, named: Mapping[int, bool]) -> bool:
    """Whether the tokens from `first` up to `stop` are no neoplasm, whatever the CRF says."""
    forms = passage.stems
    own = forms[first:stop]
    heads = [at for at in range(first, stop) if is_head(forms[at])]
    is_tumor = named.get(heads[-1] if heads else stop - 1)
    if is_tumor is False or (not is_tumor and not heads and any(map(is_lookalike, own))):
        return True
    after = _spaced(forms[stop : stop + _CONTEXT])
    if _GENE_OR_VIRUS.match(after):
        return True
    before = forms[max(first - _CONTEXT, 0) : first]
    if _NUMBER_OR_PROTEIN.match(after) and _ALTERED_IN.search(_spaced(before)):
        return True
    return own[-1] == "cancer" and _names_institution(passage, first, stop)


def _spaced(forms: list[str]) -> str:
    """Each with a space after it, and without hyphens."""
    return " ".join(["", *forms, ""]).replace(" - ", " ")[1:]


def _names_institution(passage: Passage, first: int, stop: int) -> bool:
    """As "a cancer center" and "Breast Cancer Center" do, but no "breast cancer hospital stay"."""
    at = stop + (passage.stems[stop : stop + 1] == ["research"])
    if at >= len(passage.stems) or passage.stems[at] not in _INSTITUTIONS:
        return False
    return stop - first == 1 or passage.written[at][0].isupper()
