"""One year's MeSH, fetched as NLM's XML and kept as a table."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from meshstream.nlm.mirror import Mirror, MissingFileError
from meshstream_shared.errors import InputError
from meshstream_shared.formats.mesh import read_vocabulary, write_vocabulary
from meshstream_shared.settings import Settings


class MeshEdition:
    def __init__(
        self, mirror: Mirror, settings: Settings, year: int, folder: Path | None = None
    ) -> None:
        self.year = year
        self.path = (folder or settings.vocabulary_folder) / f"mesh-{year}.tsv.gz"
        self._mirror = mirror
        self._base = settings.mesh_url

    def size(self) -> int:
        """The bytes that `fetch` will download."""
        return 0 if self.path.exists() else self._source[1]

    def fetch(self) -> Path:
        if not self.path.exists():
            url = self._source[0]
            # Hidden, so that nothing takes either for a finished table.
            original = self.path.with_name(f".{url.rpartition('/')[2]}")
            draft = self.path.with_name(f".{self.path.name}")
            self._mirror.download(url, original, lambda part: _converted(part, draft))
            draft.replace(self.path)
            original.unlink()
        return self.path

    @cached_property
    def _source(self) -> tuple[str, int]:
        """The current edition is in one place, and each past one in another."""
        year = self.year
        for place in (
            f"MESH_FILES/xmlmesh/desc{year}.gz",
            f"{year}/xmlmesh/desc{year}.gz",
            f"{year}/xmlmesh/desc{year}.xml",
        ):
            with suppress(MissingFileError):
                return f"{self._base}/{place}", self._mirror.size(f"{self._base}/{place}")
        raise MissingFileError(f"{self._base} has no MeSH {year}. Try an earlier --year.")


def _converted(original: Path, table: Path) -> bool:
    """MeSH comes with no checksum file. Reading it to the end checks gzip's own, and the XML."""
    try:
        write_vocabulary(read_vocabulary(original), table)
    except InputError:
        return False
    return True
