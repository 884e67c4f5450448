"""How predictions, and NLM's own indexing, read in the formats that people open."""

import re
from collections.abc import Iterator

from meshstream_shared.formats.tagged import (
    concepts_of,
    majors_first,
    study_types_of,
    why_unreadable,
)
from meshstream_shared.records import Citation, Heading, Malignancy, Term

PREDICTED_MENTION = "Predicted malignancy: "
_INDEXING = "Predicted indexing: "
_HEADING = "Predicted MeSH: "
_STUDY_TYPE = "Predicted study type: "
_CONCEPT = "Predicted supplementary concept: "
_UNREADABLE = "No MeSH was predicted. "
MESH_PREFIXES = (_INDEXING, _HEADING, _STUDY_TYPE, _CONCEPT, _UNREADABLE)
"""What the keywords and notes start with that the next `annotate` replaces."""

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def one_line(text: str) -> str:
    """The text with a space for each line break or control character, so offsets still hold."""
    return _CONTROLS.sub(" ", text)


def qualities(mention: Malignancy) -> list[str]:
    return [*mention.mesh_uis, mention.behavior, *["negated"] * mention.negated]


def as_indexed(heading: Heading) -> str:
    """As an indexer writes it: `*Breast Neoplasms/drug therapy/pathology`."""
    name = f"*{heading.name}" if heading.major else heading.name
    return "/".join([name, *(each.name for each in heading.qualifiers or ())])


def part_scores(heading: Heading) -> list[str]:
    """The probabilities of its star and of its subheadings."""
    parts = [("major", heading.major_score)] if heading.major else []
    parts += [(each.name, each.score) for each in heading.qualifiers or ()]
    return [f"{name} {score:.2f}" for name, score in parts if score is not None]


def predicted_keywords(record: Citation) -> Iterator[str]:
    """A heading with a star or subheadings has two, so that a search for its plain one finds it."""
    headings = majors_first(record)
    for heading in headings:
        if heading.major or heading.qualifiers:
            yield f"{_INDEXING}{as_indexed(heading)} [{'; '.join(part_scores(heading))}]"
    yield from (_keyword(_HEADING, each) for each in headings)
    yield from (_keyword(_STUDY_TYPE, each) for each in study_types_of(record))
    yield from (_keyword(_CONCEPT, each) for each in concepts_of(record))


def unreadable_note(record: Citation) -> str | None:
    reason = why_unreadable(record)
    return reason and f"{_UNREADABLE}{reason}"


def mention_note(mention: Malignancy) -> str:
    facts = [f"{mention.field} {mention.start}-{mention.end}", *qualities(mention)]
    return f"{PREDICTED_MENTION}{mention.text} [{'; '.join(facts)}; {mention.score:.2f}]"


def nlm_headings(record: Citation) -> Iterator[str]:
    """The indexers' own headings, with the stars and subheadings that they came with."""
    major = set(record.major or ())
    for heading in record.mesh or ():
        starred = dict.fromkeys((record.major_qualifiers or {}).get(heading, ()))
        qualifiers = dict.fromkeys((record.qualifiers or {}).get(heading, ())) | starred
        # A starred subheading is what makes its heading major, which then has no star itself.
        name = f"*{heading}" if heading in major and not starred else heading
        yield "/".join([name, *(f"*{each}" if each in starred else each for each in qualifiers)])


def _keyword(prefix: str, term: Heading | Term) -> str:
    return f"{prefix}{term.name} [{term.ui}; {term.score:.2f}]"
