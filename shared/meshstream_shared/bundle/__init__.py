"""The model bundle: a manifest, the vocabulary, and a folder of arrays and JSON per stage."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from meshstream_shared.errors import BundleError
from meshstream_shared.mesh.vocabulary import NLM_CREDIT, Descriptor, Vocabulary

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_REMEDY = "Copy the bundle again, or retrain it."
T = TypeVar("T")


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    id: str
    recipe: str
    mesh_edition: str
    corpus: dict[str, int]
    validation: dict[str, float]
    credit: str = NLM_CREDIT
    files: dict[str, str]
    """The SHA-256 of every file, by path. The id is a hash of these."""


class Bundle:
    """An opened bundle. Each file is checked against the manifest as it is first read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = _read_manifest(path)
        self.id = self.manifest.id

    def part(self, name: str) -> "Part":
        return Part(self, name)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        descriptors = self.part("vocabulary").json("descriptors", list[Descriptor])
        return Vocabulary(descriptors, self.manifest.mesh_edition)


class Part:
    """One stage's folder in a bundle."""

    def __init__(self, bundle: Bundle, name: str) -> None:
        self._bundle = bundle
        self._name = name

    def file(self, name: str) -> Path:
        key = f"{self._name}/{name}"
        path = self._bundle.path / key
        if not path.is_file():
            raise BundleError(f"{path} is missing. {_REMEDY}")
        if _sha256(path) != self._bundle.manifest.files.get(key):
            raise BundleError(f"{path} is damaged: its checksum is not the manifest's. {_REMEDY}")
        return path

    def array(self, name: str) -> NDArray[Any]:
        # Copy-on-write gives Numba one array type for trained and for loaded models.
        return np.asarray(np.load(self.file(f"{name}.npy"), mmap_mode="c", allow_pickle=False))

    def arrays(self, name: str, kind: type[T]) -> T:
        """Read a named tuple of arrays, or of further such tuples."""
        return kind(
            *(
                self.arrays(f"{name}.{field}", inner)
                if hasattr(inner, "_fields")
                else self.array(f"{name}.{field}")
                for field, inner in get_type_hints(kind).items()
            )
        )

    def json(self, name: str, kind: type[T]) -> T:
        return msgspec.json.decode(self.file(f"{name}.json").read_bytes(), type=kind)


class PartWriter:
    """Fills one stage's folder in a bundle that is being written."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder

    def array(self, name: str, values: NDArray[Any]) -> None:
        np.save(self.folder / f"{name}.npy", values, allow_pickle=False)

    def arrays(self, name: str, group: NamedTuple) -> None:
        for field, value in group._asdict().items():
            write = self.array if isinstance(value, np.ndarray) else self.arrays
            write(f"{name}.{field}", value)

    def json(self, name: str, value: object) -> None:
        (self.folder / f"{name}.json").write_bytes(msgspec.json.encode(value))


class BundleWriter:
    """A bundle in the making, under a temporary name."""

    def __init__(self, folder: Path, vocabulary: Vocabulary, recipe: str) -> None:
        self._folder = folder
        self._edition = vocabulary.edition
        self._recipe = recipe
        self.corpus: dict[str, int] = {}
        self.validation: dict[str, float] = {}
        self.part("vocabulary").json("descriptors", vocabulary.descriptors)

    def part(self, name: str) -> PartWriter:
        return PartWriter(self._folder / name)

    def seal(self) -> Bundle:
        """Write the manifest for the parts so far, and open them as a stage would."""
        files = {
            path.relative_to(self._folder).as_posix(): _sha256(path)
            for path in sorted(self._folder.glob("*/*"))
        }
        manifest = Manifest(
            id=hashlib.sha256(msgspec.json.encode(files)).hexdigest()[:16],
            recipe=self._recipe,
            mesh_edition=self._edition,
            corpus=self.corpus,
            validation=self.validation,
            files=files,
        )
        (self._folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        return Bundle(self._folder)


@contextmanager
def writing_bundle(path: Path, vocabulary: Vocabulary, recipe: str) -> Iterator[BundleWriter]:
    """Write a bundle that appears at `path` whole or not at all, replacing only a bundle."""
    path = path.resolve()
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as scratch:
        folder = Path(scratch, "new")
        folder.mkdir()
        writer = BundleWriter(folder, vocabulary, recipe)
        yield writer
        writer.seal()
        if path.exists():
            check_replaceable(path)
            shutil.move(path, Path(scratch, "old"))
        folder.rename(path)


def check_replaceable(path: Path) -> None:
    """Refuse a destination that holds anything but an earlier bundle's own files."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    try:
        own = {MANIFEST, *_read_manifest(path).files}
    except BundleError:
        own = set()
    held = {
        Path(folder, name).relative_to(path).as_posix()
        for folder, _, names in os.walk(path)
        for name in names
    }
    if not own or held - own:
        raise BundleError(f"{path} holds files that are not a model bundle's. Choose a new folder.")


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise BundleError(
            f"{folder} is not a model bundle: it has no {MANIFEST}. "
            "Give --model a folder written by `meshstream train`."
        )
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if isinstance(version := fields.get("format"), int) and version > FORMAT_VERSION:
            raise BundleError(
                f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade meshstream."
            )
        return msgspec.convert(fields, Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BundleError(f"{path} is damaged: {error}. {_REMEDY}") from error


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
