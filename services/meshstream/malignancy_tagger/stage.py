"""The malignancy tagger as a stage, and its part of the bundle."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from msgspec import structs

from meshstream.malignancy_tagger.behavior import behavior_of
from meshstream.malignancy_tagger.lexicon import Lexicon
from meshstream.malignancy_tagger.linking import Linker, link_index
from meshstream.malignancy_tagger.mentions import Mention, MentionFinder
from meshstream.malignancy_tagger.model import TaggerModel, read_model
from meshstream.malignancy_tagger.negation import is_negated
from meshstream.malignancy_tagger.words import acronym
from meshstream_shared.bundle import Bundle, PartWriter
from meshstream_shared.formats.tagged import Tagged
from meshstream_shared.records import Citation, Deletion, InputRecord, Malignancy
from meshstream_shared.settings import Settings
from meshstream_shared.vocabulary import Descriptor, Vocabulary
from meshstream_shared.work import Work

PART = "malignancy-tagger"
_MODEL_FILE = "model.tagger"
_LEAD_IN = 60


class MalignancyTagger:
    """Finds the neoplasms that a citation mentions, and says what each one is."""

    def __init__(self, model: TaggerModel, links: dict[str, str]) -> None:
        self.model = model
        self._finder = MentionFinder(model)
        self._linker = Linker(links)
        self._lexicon = model.lexicon or Lexicon()

    @classmethod
    def load(cls, bundle: Bundle, settings: Settings) -> Self:
        part = bundle.part(PART)
        return cls(read_model(part.file(_MODEL_FILE)), part.json("links", dict[str, str]))

    @classmethod
    def standalone(cls, tagger: Path | None = None, vocabulary: Iterable[Descriptor] = ()) -> Self:
        """With no bundle: a model's file or the shipped model, and MeSH to link to, if any."""
        return cls(read_model(tagger), link_index(vocabulary))

    def process(self, batch: Sequence[Work]) -> list[Work]:
        return [structs.replace(work, malignancies=self.tag(work.citation)) for work in batch]

    def stream(self, records: Iterable[InputRecord]) -> Iterator[Tagged | Deletion]:
        """Tag any number of records lazily and in order. Deletions pass through."""
        for record in records:
            yield record if isinstance(record, Deletion) else Tagged.of(record, self.tag(record))

    def tag(self, citation: Citation) -> list[Malignancy]:
        return [
            self._described(mention, citation.text_of(mention.field))
            for mention in self._finder.find(citation)
        ]

    def _described(self, mention: Mention, text: str) -> Malignancy:
        field, start, end, score, name = mention
        name = " ".join(self._spelled_out(word) for word in name.split())
        before = text[max(start - _LEAD_IN, 0) : start]
        return Malignancy(
            text=text[start:end],
            field=field,
            start=start,
            end=end,
            score=round(score, 4),
            mesh_uis=self._linker.link(name),
            behavior=behavior_of(name, before, self._lexicon.terms),
            negated=is_negated(text, start, end),
        )

    def _spelled_out(self, word: str) -> str:
        return self._lexicon.acronyms.get(acronym(word) or "") or word


def add_to_bundle(part: PartWriter, vocabulary: Vocabulary, tagger: Path | None = None) -> None:
    """Write a tagger, the shipped one by default, and its index of the vocabulary."""
    (part.folder / _MODEL_FILE).write_bytes(read_model(tagger).to_bytes())
    part.json("links", link_index(vocabulary))
