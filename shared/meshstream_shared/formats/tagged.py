"""A citation with its malignancy mentions alone, and what writers ask of any record."""

from typing import Self, TypeAlias

from msgspec import structs

from meshstream_shared.records import Citation, Deletion, Enriched, Heading, Malignancy


class Tagged(Citation, frozen=True, kw_only=True, omit_defaults=True):
    """What `tag` writes: the input's fields and the mentions."""

    malignancies: list[Malignancy]

    @classmethod
    def of(cls, citation: Citation, malignancies: list[Malignancy]) -> Self:
        return cls(**structs.asdict(citation), malignancies=malignancies)


Writable: TypeAlias = Citation | Deletion
"""Enriched and Tagged records are citations too."""


def headings_of(record: Citation) -> list[Heading]:
    return record.headings if isinstance(record, Enriched) else []


def mentions_of(record: Citation) -> list[Malignancy]:
    return record.malignancies if isinstance(record, Enriched | Tagged) else []
