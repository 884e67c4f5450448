"""Whether the text says that a neoplasm is absent.

As in NegEx (Chapman et al. 2001), a cue stands near the mention. Abstracts mostly negate findings
about a cancer that is present ("no effect on breast cancer"), so a cue counts only where nothing
but modifiers, or other items of a list, stands between the two.
"""

import re

from meshstream_shared.text.abbreviations import long_form_before
from meshstream_shared.text.normalization import normalize

_WINDOW = 140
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
# Every cue holds one of these, which most sentences lack.
_CUE_WORDS = {
    *("no", "not", "nor", "none", "neither", "never", "without", "absence", "free", "devoid"),
    *("exclusion", "negative", "ruled", "failed", "denied", "denies", "lack"),
}
_NOT_A_CUE = re.compile(r"(?:\bwith (?:or|and|and/or|vs\.?|versus) |\bbe |\bnot (?:been )?)$")
_NO_MODIFIERS = """
    of in on for to with among between from by at as than that which who was were is are be been
    but however although though whereas while except despite against after before during when if
    because the their this these its has have had did does do can could may other longer doubt
    more less only we it they effect effects difference differences association change increase
    treatment therapy patients and
"""
_MODIFIER = rf"(?:(?!(?:{'|'.join(_NO_MODIFIERS.split())}) )[\w'/-]+ )"
_ADJECTIVE = (
    r"(?:(?:\w{2,}(?:al|ic|ary|ous|ive|ent|ant|ble|ar|oid|ior|ly)|\w+-[\w-]+|an?|any|new|known|gross"
    r"|overt|occult|frank|further|second|benign|skin|lung|liver|brain|solid|true|definite|human"
    r"|associated|underlying|coexisting|preexisting|diagnosed|confirmed|proven|advanced)"
    r"(?<!treatment)(?<!prevent) )"
)
_ITEM = rf"{_MODIFIER}{{0,3}}[\w'/-]+"
_SCOPE = re.compile(
    rf" ?(?:(?:{_MODIFIER}|and ){{0,4}}{_EVIDENCE} )?(?:any |the |either )?(?:other )?"
    rf"(?P<listed>(?:{_ITEM}, )*)(?P<last>(?:{_ITEM} )?(?:or|nor) (?:other )?)?"
    rf"(?:{_MODIFIER}{{0,3}}{_EVIDENCE} )?{_ADJECTIVE}{{0,3}}"
)
_LIST_GOES_ON = re.compile(rf"(?:, {_ITEM})*,? n?or ")
# "No tumor expressed HER2" is about tumors that are there.
_PROPERTY = re.compile(
    rf"(?: nor {_ITEM})?(?: cells?| cell lines?| samples?)? (?:express|show|stain|harbo|exhibit"
    r"|contain|carried|ha[sd] (?!developed|recurred|occurred|been)|(?:was|were) \w*positive)"
)
_OWNER = re.compile(r"\b(?:with|had|having|have|has) (?:neither [^.;]*)?$")
# "No tumor regression" and "without cancer screening" deny something else.
_ATTRIBUTE = re.compile(
    r"[ -](?:regression|respon|shrink|reduction|progression|growth|suppress|specific|related"
    r"|associated|screening|treatment|therap|marker|risk|mortality|death|control|size|volume"
    r"|vaccine|drug|registr|promot|inhibit|antigen|selectiv|uptake|necrosis|lysis|surg|resection"
    r"|patients? (?!and|or)\w|predispos|susceptib|care|type|subtype|surviv|prevent|free"
    r"|infiltrating)"
)
_DENIED_AFTER = re.compile(
    r"[ -]free\b(?![ -](?:surviv|interval|period|rate|time))"
    r"|(?: cells?| recurrence| formation)? (?:"
    r"(?:(?:was|were|is|are|has been|have been|had been|could be) (?:\w+ly )?"
    r"(?:ruled out|excluded(?! from)|absent))"
    r"|(?:(?:was|were|is|are|could|has|have) (?:not|never) (?:be |been )?"
    r"(?:found|detected|seen|observed|identified|present|evident|demonstrated|confirmed))\b"
    r"(?! to\b)|did not (?:develop|occur))"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"\b(?:with|in|(?<!evidence )(?<!diagnosis )(?<!signs )(?<!presence )of|for|and|on|from|to"
    rf"|than) (?:the )?{_MODIFIER}{{0,3}}$"
)
_DENIED_BY_PREFIX = re.compile(r"\bnon[- ]?$")
_DENIES_ITSELF = re.compile(r"non[- ]?(?:tumou?r|cancer)s?", re.IGNORECASE)
_SEARCH = re.compile(rf"\b(?:work-?up|screening|evaluation|search|tests?) for {_ADJECTIVE}{{0,3}}$")
_NEGATIVE_RESULT = re.compile(r" (?:was|were|proved|remained) negative\b")
_SHORT_FORM = re.compile(r"^(?: \([\w-]+)?\)")


def is_negated(text: str, start: int, end: int) -> bool:
    # In "without liver cancer (LC)", both forms stand in the same place.
    if long_form := long_form_before(text, start, end):
        start = long_form.start
    before = _normalized_window(text[max(start - _WINDOW, 0) : start])
    after = _SHORT_FORM.sub("", _normalized_window(text[end : end + _WINDOW]))
    mention = normalize(text[start:end])
    if _DENIED_BY_PREFIX.search(before[-5:]) or _DENIES_ITSELF.fullmatch(mention):
        return True
    if _NEGATIVE_RESULT.match(after) and _SEARCH.search(before):
        return True
    denial = _DENIED_AFTER.match(after)
    # "Patients with cancer were excluded" had cancer.
    if denial and (denial[0].endswith("free") or not _ABOUT_SOMETHING_ELSE.search(before)):
        return True
    if _ATTRIBUTE.match(after):
        return False
    if _CUE_WORDS.isdisjoint(before.replace("(", " ").split()):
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


def _normalized_window(text: str) -> str:
    """Lower case, but for nitric oxide's NO in text that is not all capitals."""
    text = " ".join(f"|{normalize(text)}|".split())[1:-1].replace("n't ", " not ")
    return (text if text.isupper() else text.replace("NO ", "nitric-oxide ")).lower()
