"""The indexers' answers as UIs, where a file gives them by name."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from meshstream_shared.mesh.vocabulary import Vocabulary, fold
from meshstream_shared.records import Citation


def with_uis(
    citation: Citation, vocabulary: Vocabulary, concept_uis: Mapping[str, str] | None = None
) -> Citation:
    """Resolve headings, and the concepts in `concept_uis`, whose keys are names put through `fold`.

    What is not known stays as given. Qualifiers and publication types stay names.
    """
    return replace(
        citation,
        mesh=_headings(citation.mesh, vocabulary),
        major=_headings(citation.major, vocabulary),
        qualifiers=_by_heading(citation.qualifiers, vocabulary),
        major_qualifiers=_by_heading(citation.major_qualifiers, vocabulary),
        supplementary=_concepts(citation.supplementary, vocabulary, concept_uis or {}),
    )


def _headings(given: list[str] | None, vocabulary: Vocabulary) -> list[str] | None:
    return given and _distinct(vocabulary.resolve(each) or each for each in given)


def _by_heading(
    given: dict[str, list[str]] | None, vocabulary: Vocabulary
) -> dict[str, list[str]] | None:
    if given is None:
        return None
    # Two former headings may have become one.
    merged: dict[str, list[str]] = {}
    for heading, qualifiers in given.items():
        ui = vocabulary.resolve(heading) or heading
        merged[ui] = _distinct([*merged.get(ui, ()), *qualifiers])
    return merged


def _concepts(
    given: list[str] | None, vocabulary: Vocabulary, concept_uis: Mapping[str, str]
) -> list[str] | None:
    """MEDLINE text lists chemicals that are descriptors among the concepts."""
    return given and _distinct(
        concept_uis.get(fold(each), each)
        for each in given
        if fold(each) in concept_uis or not vocabulary.has_term(each)
    )


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))
