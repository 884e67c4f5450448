"""From nothing to a model trained on recent MEDLINE, and a search index if there is a server."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from meshstream.indexer.building import build_index, current_indexes
from meshstream.indexer.changes import Changes
from meshstream.neighbor_finder.server import SearchServer
from meshstream.nlm.mesh_edition import MeshEdition
from meshstream.nlm.mirror import Mirror, in_words
from meshstream.nlm.pubmed_files import PubmedFolder
from meshstream_shared.bundle import MANIFEST, Bundle, check_replaceable
from meshstream_shared.formats.mesh import read_mesh
from meshstream_shared.formats.nlm_order import PubmedFile
from meshstream_shared.formats.reading import read_records
from meshstream_shared.formats.revisions import current_citations
from meshstream_shared.mesh.vocabulary import NLM_CREDIT
from meshstream_shared.records import Citation
from meshstream_shared.runtime.progress import say, tracked
from meshstream_shared.settings import Settings
from meshstream_shared.settings.model import STARTER

# Of a file's 30,000 citations, the recent ones are often not indexed yet, or never will be.
_USABLE_PER_FILE = 10_000
# From the training costs in docs/results.md. The ranker's and the concepts' parts do not grow.
_FIXED_MINUTES, _CITATIONS_PER_CPU_MINUTE = 13, 12_000
_FIXED_GIGABYTES, _CITATIONS_PER_GIGABYTE = 3, 45_000
_BYTES_PER_MINUTE = 150_000_000  # 20 Mbit/s


class Setup:
    def __init__(self, mirror: Mirror, settings: Settings, size: int) -> None:
        self._mirror = mirror
        self._settings = settings
        self._size = size
        self._baseline = PubmedFolder(mirror, settings, "baseline")

    def announce(self, out: Path) -> None:
        check_replaceable(out)
        files = self._newest_first[: math.ceil(self._size / _USABLE_PER_FILE)]
        place = self._baseline.default_place
        absent = [file for file in files if not (place / file.name).exists()]
        size = self._baseline.size_of(absent) + self._mesh.size()
        say(
            f"Download: MeSH {self._mesh.year} and the newest baseline files (about {len(files)}), "
            f"into {self._settings.home}. About {in_words(size)} to fetch: "
            f"{math.ceil(size / _BYTES_PER_MINUTE)} min at 20 Mbit/s. {NLM_CREDIT}."
        )
        say(
            f"Training: {self._size:,} citations. About "
            f"{math.ceil(self._size / _CITATIONS_PER_CPU_MINUTE) + _FIXED_MINUTES} min on one "
            f"core, and {math.ceil(self._size / _CITATIONS_PER_GIGABYTE) + _FIXED_GIGABYTES} GB of "
            "memory. The model "
            f"{'replaces the one in' if (out / MANIFEST).exists() else 'goes into'} {out}."
        )

    def run(self, out: Path) -> None:
        from meshstream.training.corpus import Corpus
        from meshstream.training.trainer import train

        # Asked first, so that a wrong address is not found out after the training.
        server = self._server_without_index()
        self.announce(out)
        vocabulary, supplements = read_mesh(self._mesh.fetch())
        corpus = Corpus.of(self._citations, vocabulary)
        bundle = train(corpus, vocabulary, out, supplements=supplements)
        micro_f = bundle.manifest.validation["micro_f"]
        say(f"Wrote model {bundle.id} to {out}. Micro-F on its validation set: {micro_f:.3f}")
        _index(server, bundle, lambda: self._citations)

    def complete(self) -> None:
        """Make what services under these settings would lack, and replace nothing."""
        settings = self._settings
        if settings.model == STARTER:
            from meshstream.onboarding.starter import Starter

            starter = Starter(settings)
            server = self._server_without_index()
            _index(server, starter.pipeline().bundle, starter.trained_on)
            return
        out = Path(settings.model).expanduser() if settings.model else settings.default_model
        if (out / MANIFEST).exists():
            say(f"{out} holds a model already.")
            _index(self._server_without_index(), Bundle(out), lambda: self._citations)
        else:
            self.run(out)

    def _server_without_index(self) -> SearchServer | None:
        """An index that exists may hold all of PubMed, so it is left alone."""
        server = SearchServer(self._settings) if self._settings.search_url else None
        return None if server is None or current_indexes(server) else server

    @cached_property
    def _newest_first(self) -> list[PubmedFile]:
        return self._baseline.files()[::-1]

    @cached_property
    def _mesh(self) -> MeshEdition:
        """A baseline's headings are those of its own year's MeSH."""
        return MeshEdition(self._mirror, self._settings, self._newest_first[0].year)

    @cached_property
    def _citations(self) -> list[Citation]:
        usable: list[Citation] = []
        for file in self._newest_first:
            path = self._baseline.fetch(file, self._baseline.default_place)
            records = tracked(read_records([path], on_fault=say), f"Reading {file.name}")
            usable += [each for each in current_citations(records) if each.mesh and each.abstract]
            say(f"{file.name}: {len(usable):,} citations with an abstract and headings so far")
            if len(usable) >= self._size:
                break
        return usable[: self._size]


def _index(
    server: SearchServer | None, bundle: Bundle, citations: Callable[[], Iterable[Citation]]
) -> None:
    if server:
        count = build_index(server, tracked(citations(), "Indexing"), Changes.for_bundle(bundle))
        say(f"`{server.alias}` on {server.url} now holds {count:,} citations.")
