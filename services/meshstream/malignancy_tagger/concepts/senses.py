"""Names that mean another organ's tumor in some texts."""

import re
from collections.abc import Sequence
from functools import cached_property

from meshstream.malignancy_tagger.concepts.placing import Placer
from meshstream_shared.records import Citation

_CERVICAL = re.compile(
    r"\bcervical (?!cancer|(?:part of )?o?esophag|spin|(?:\w+ ){0,2}\w*carcinoma|intraep)",
    re.IGNORECASE,
)
_OF_THE_NECK = re.compile(
    r"\b(?:spin[ae]|cord\b|(?:intra|extra|epi)(?:dural|medull)|vertebr|neck\b|carotid|thyroid"
    r"|o?esophag|trachea|laminect|myelopath|vag(?:al|us))"
)
_OF_THE_UTERUS = re.compile(r"uter|cervix|hpv|papillomavirus|hysterect|gyna?ec|vagin|ovar|endometr")
_PANCREAS = {"pancreatic ": "pancrea"}
# For a name with no site: what to put before it, by the words of the paper. The first wins a tie.
_ORGANS_OF = {
    re.compile(r"(?:invasive |infiltrating )?duct(?:al)? (?:adeno)?carcinomas?", re.IGNORECASE): {
        "": "(?!)",  # No organ, if the paper names none
        "breast ": "breast|mammar|mastect",
        **_PANCREAS,
        "prostate ": "prostat",
        "salivary ": "salivary|parotid",
    },
    re.compile(r"intraductal papillary.mucinous (?:neoplasm|tumou?r)s?", re.IGNORECASE): {
        **_PANCREAS,
        "biliary ": "biliary|bile duct",
    },
}


class Senses:
    """What one citation means by such names."""

    def __init__(self, citation: Citation, names: Sequence[str], placer: Placer) -> None:
        """`names` are those of all its mentions."""
        self._citation = citation
        self._names = names
        self._placer = placer
        self._placed: dict[str, str] = {}
        self._organs: dict[re.Pattern[str], str] = {}

    def resolved(self, name: str) -> str:
        """A bare "ductal carcinoma" is in the paper's organ, and "cervical" may be the neck."""
        for siteless in _ORGANS_OF:
            if siteless.fullmatch(name):
                return self._organ_of(siteless) + name
        if self._placer.usual_organs(name):
            if name not in self._placed:
                self._placed[name] = self._placer.placed(name, self._named_organs)
            return self._placed[name]
        if "ervical" not in name.lower() or not self._is_about_the_neck:
            return name
        return _CERVICAL.sub("nuchal ", name)  # A site that no type has

    def _organ_of(self, siteless: re.Pattern[str]) -> str:
        if siteless not in self._organs:
            cues = _ORGANS_OF[siteless]
            self._organs[siteless] = max(cues, key=lambda o: len(re.findall(cues[o], self._text)))
        return self._organs[siteless]

    @cached_property
    def _text(self) -> str:
        return f"{self._citation.title} {self._citation.abstract}".lower()

    @cached_property
    def _named_organs(self) -> dict[str, set[str]]:
        text = _CERVICAL.sub("", self._text) if self._is_about_the_neck else self._text
        return self._placer.organs_in(text, self._names)

    @cached_property
    def _is_about_the_neck(self) -> bool:
        return len(_OF_THE_NECK.findall(self._text)) > len(_OF_THE_UTERUS.findall(self._text))
