"""How predictions read in the formats that people open."""

import re

from meshstream_shared.records import Heading, Malignancy

PREDICTED_HEADING = "Predicted MeSH: "
PREDICTED_MENTION = "Predicted malignancy: "

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def one_line(text: str) -> str:
    """The text with a space for each line break or control character, so offsets still hold."""
    return _CONTROLS.sub(" ", text)


def qualities(mention: Malignancy) -> list[str]:
    return [*mention.mesh_uis, mention.behavior, *["negated"] * mention.negated]


def heading_note(heading: Heading) -> str:
    return f"{PREDICTED_HEADING}{heading.name} [{heading.ui}; {heading.score:.2f}]"


def mention_note(mention: Malignancy) -> str:
    facts = [f"{mention.field} {mention.start}-{mention.end}", *qualities(mention)]
    return f"{PREDICTED_MENTION}{mention.text} [{'; '.join(facts)}; {mention.score:.2f}]"
