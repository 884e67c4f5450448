"""One year's MeSH, fetched as NLM's XML and kept as tables."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from meshstream.nlm.mirror import Mirror, MissingFileError
from meshstream_shared.errors import InputError, OutageError
from meshstream_shared.formats.mesh import has_qualifiers, read_mesh, write_vocabulary
from meshstream_shared.formats.mesh_supplements import convert_concepts
from meshstream_shared.runtime.progress import say
from meshstream_shared.settings import Settings


class _Download(NamedTuple):
    url: str
    size: int
    table: Path
    convert: Callable[[Path, Path], None]


class MeshEdition:
    """`path` holds the descriptors with their allowable qualifiers."""

    def __init__(
        self, mirror: Mirror, settings: Settings, year: int, folder: Path | None = None
    ) -> None:
        self.year = year
        self.path = (folder or settings.vocabulary_folder) / f"mesh-{year}.tsv.gz"
        self.concepts_path = self.path.with_name(f"mesh-{year}.supplementary.jsonl.gz")
        self._mirror = mirror
        self._base = settings.mesh_url

    def size(self) -> int:
        """The bytes that `fetch` will download."""
        return sum(each.size for each in self._due)

    def fetch(self) -> list[Path]:
        """The tables, `path` first. That of the concepts is left out if the server has none."""
        while self._due:
            self._store(self._due.pop(0))
        return [path for path in (self.path, self.concepts_path) if path.exists()]

    @cached_property
    def _due(self) -> list[_Download]:
        due = []
        if not self.path.exists():
            due.append(_Download(*self._locate("desc"), self.path, _convert_descriptors))
        # Release 0.1 stored the table without them.
        elif not has_qualifiers(self.path):
            due += self._optional("desc", self.path, _convert_descriptors, "allowable qualifiers")
        if not self.concepts_path.exists():
            due += self._optional(
                "supp", self.concepts_path, convert_concepts, "supplementary concepts"
            )
        return due

    def _optional(
        self, kind: str, table: Path, convert: Callable[[Path, Path], None], content: str
    ) -> list[_Download]:
        try:
            return [_Download(*self._locate(kind), table, convert)]
        except MissingFileError:
            cause = f"{self._base} has no {kind}{self.year} file."
        except OutageError as error:
            cause = str(error)
        say(f"Going on without MeSH's {content}, so a model will lack them. {cause}")
        return []

    def _locate(self, kind: str) -> tuple[str, int]:
        """A file's address and size. The current edition is in one place, past ones in another."""
        year = self.year
        for place in (
            f"MESH_FILES/xmlmesh/{kind}{year}.gz",
            f"{year}/xmlmesh/{kind}{year}.gz",
            f"{year}/xmlmesh/{kind}{year}.xml",
        ):
            with suppress(MissingFileError):
                return f"{self._base}/{place}", self._mirror.size(f"{self._base}/{place}")
        raise MissingFileError(f"{self._base} has no MeSH {year}. Try an earlier --year.")

    def _store(self, download: _Download) -> None:
        # Hidden, so that nothing takes either for a finished table.
        original = download.table.with_name(f".{download.url.rpartition('/')[2]}")
        draft = download.table.with_name(f".{download.table.name}")

        def converts(part: Path) -> bool:
            """MeSH has no checksum file. Reading to the end checks gzip's own, and the XML."""
            try:
                download.convert(part, draft)
            except InputError:
                return False
            return True

        self._mirror.download(download.url, original, converts)
        draft.replace(download.table)
        original.unlink()


def _convert_descriptors(xml: Path, table: Path) -> None:
    vocabulary, supplements = read_mesh([xml])
    write_vocabulary(vocabulary, table, supplements)
