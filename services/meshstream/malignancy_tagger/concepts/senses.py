"""Words for a site that mean another organ in some texts."""

import re
from functools import cached_property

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


class Senses:
    """What one citation means by such words."""

    def __init__(self, citation: Citation) -> None:
        self._citation = citation

    def resolved(self, name: str) -> str:
        """The table's "cervical" is the uterus's, so the neck's becomes a site that no type has."""
        if "ervical" not in name.lower() or not self._is_about_the_neck:
            return name
        return _CERVICAL.sub("nuchal ", name)

    @cached_property
    def _is_about_the_neck(self) -> bool:
        text = f"{self._citation.title} {self._citation.abstract}".lower()
        return len(_OF_THE_NECK.findall(text)) > len(_OF_THE_UTERUS.findall(text))
