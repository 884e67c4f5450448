"""Whether the text says that a neoplasm is absent.

As in NegEx (Chapman et al. 2001), a cue stands near the mention. Abstracts mostly negate findings
about a cancer that is present ("no effect on breast cancer"), so a cue counts only where nothing
but modifiers, or other items of a list, stands between the two.
"""

import re

from meshstream.malignancy_tagger.assertion.phrases import (
    ADJECTIVE,
    ITEM,
    MODIFIER,
    describes_next_word,
)
from meshstream_shared.text.normalization import normalize

_EVIDENCE = (
    r"(?:evidence|signs?|features?|findings?|history|cases?|diagnosis|indications?|suspicion"
    r"|recurrences?|development|occurrence|instances?|traces?|proof|foci|focus|presence)"
    r" (?:(?:suggestive |indicative |suspicious )?(?:of|for)|to suggest|suggesting)"
)
_FIND = (
    r"(?:develop|show|reveal|find|found|detect|demonstrate|identif(?:y|ied)|ha(?:ve|d)|harbou?r"
    r"|contain|exhibit|disclose|observe|diagnosed with|form|produce)(?:e?d|n)?"
)
# The longer cues come first, or "no" would hide "no patient developed".
_CUE = re.compile(
    rf"\b(?:no(?: [\w-]+){{1,3}}? {_FIND}|(?:none|neither)(?: of)?(?: [\w-]+){{0,4}}? {_FIND}"
    rf"|(?:not|never|failed to) (?:been )?{_FIND}|not(?= an? )"
    r"|no|neither|nor|without|(?:absence|free|devoid|exclusion) of|free from|negative for"
    r"|ruled out|denie[sd]|lack of(?= evidence))\b"
)
NEGATION_WORDS = {
    *("no", "not", "nor", "none", "neither", "never", "without", "absence", "free", "devoid"),
    *("exclusion", "negative", "ruled", "failed", "denied", "denies", "lack", "excluded", "absent"),
    *("didn", "doesn", "don", "wasn", "weren", "hadn", "hasn", "haven", "couldn"),
}
"""Every cue holds one of these, which most sentences lack."""
_NOT_A_CUE = re.compile(
    r"(?:\bwith (?:or|and|and/or|vs\.?|versus) |\bbe |\bnot (?:been )?|\bfalse(?:ly)?[- ])$"
)
_SCOPE = re.compile(
    rf" ?(?:(?:{MODIFIER}|and ){{0,4}}{_EVIDENCE} )?(?:any |the |either )?(?:other )?"
    rf"(?P<listed>(?:{ITEM}, )*)(?P<last>(?:{ITEM} )?(?:or|nor) (?:other )?)?"
    rf"(?:{MODIFIER}{{0,3}}{_EVIDENCE} )?{ADJECTIVE}{{0,3}}(?:[\w-]+ ?/ ?){{0,4}}"
)
_LIST_GOES_ON = re.compile(rf"(?:, {ITEM})*,? n?or ")
# "No tumor expressed HER2" is about tumors that are there.
_PROPERTY = re.compile(
    rf"(?: nor {ITEM})?(?: cells?| cell lines?| samples?)? (?:express|show|stain|harbo|exhibit"
    r"|contain|carried|ha[sd] (?!developed|recurred|occurred|been)|(?:was|were) \w*positive)"
)
_OWNER = re.compile(r"\b(?:with|had|having|have|has) (?:neither [^.;]*)?$")
_DENIED_AFTER = re.compile(
    r"(?: cells?| recurrence| formation)? (?:"
    r"(?:(?:was|were|is|are|has been|have been|had been|could be) (?:\w+ly )?"
    r"(?:ruled out|excluded(?! from)|absent))"
    r"|(?:(?:was|were|is|are|could|has|have) (?:not|never) (?:be |been )?"
    r"(?:found|detected|seen|observed|identified|present|evident|demonstrated|confirmed))\b"
    r"(?! to\b)|did not (?:develop|occur))"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"\b(?:with|in|(?<!evidence )(?<!diagnosis )(?<!signs )(?<!presence )of|for|and|on|from|to"
    rf"|than) (?:the )?{MODIFIER}{{0,3}}$"
)
_OWN_DENIAL = re.compile(
    r"\bnon[- ]?<|<non[- ]?(?:tumou?r|cancer)s?>"
    r"|>[ -]free\b(?![ -](?:surviv|interval|period|rate|time))"
)
_SEARCH = re.compile(rf"\b(?:work-?up|screening|evaluation|search|tests?) for {ADJECTIVE}{{0,3}}$")
_NEGATIVE_RESULT = re.compile(r" (?:was|were|proved|remained) negative\b")
# A form's answer: "Prior malignancy: no."
_ANSWER = re.compile(r" ?[:=] ?(?:no|none|absent|negative)(?:[.;,)]|$)")


def denies_itself(text: str, start: int, end: int) -> bool:
    """As "non-tumor" and "cancer-free" do, whatever stands beside them in a list."""
    before, mention, after = text[max(start - 5, 0) : start], text[start:end], text[end : end + 20]
    marked = normalize(f"{before}<{mention}>{after}").lower()
    return ("non" in marked or "free" in marked) and _OWN_DENIAL.search(marked) is not None


def is_negated(before: str, after: str) -> bool:
    """The text on either side of the mention is in lower case."""
    if _ANSWER.match(after) or (_NEGATIVE_RESULT.match(after) and _SEARCH.search(before)):
        return True
    # "Patients with cancer were excluded" had cancer.
    if _DENIED_AFTER.match(after) and not _ABOUT_SOMETHING_ELSE.search(before):
        return True
    if describes_next_word(after):
        return False
    return any(_is_in_scope(cue, before, after) for cue in _CUE.finditer(before))


def _is_in_scope(cue: re.Match[str], before: str, after: str) -> bool:
    scope = _SCOPE.fullmatch(before, cue.end())
    if not scope or _NOT_A_CUE.search(before, 0, cue.start()):
        return False
    is_subject = cue[0] in ("no", "neither", "nor") and not _OWNER.search(before, 0, cue.start())
    if is_subject and _PROPERTY.match(after):
        return False
    # A comma ends the cue's reach, unless it is one of a list that "or" closes.
    return not scope["listed"] or bool(scope["last"] or _LIST_GOES_ON.match(after))
