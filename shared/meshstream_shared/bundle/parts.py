"""One folder of a bundle, to read or to fill."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar, get_type_hints

import msgspec
import numpy as np
from numpy.typing import NDArray

from meshstream_shared.bundle.manifest import DAMAGE_REMEDY, checksum
from meshstream_shared.errors import BundleError

T = TypeVar("T")


@dataclass(frozen=True)
class Part:
    """Each file is checked against the manifest as it is read."""

    folder: Path
    kind: str
    checksums: Mapping[str, str]
    # What migrations have changed. The files themselves are never written to.
    _stored_names: Mapping[str, str] = field(default_factory=dict)
    _documents: Mapping[str, object] = field(default_factory=dict)
    _arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def file(self, name: str) -> Path:
        path = self.folder / self._stored_names.get(name, name)
        if not path.is_file():
            raise BundleError(f"{path} is missing. {DAMAGE_REMEDY}")
        if checksum(path) != self.checksums.get(path.name):
            raise BundleError(
                f"{path} is damaged: its checksum is not the manifest's. {DAMAGE_REMEDY}"
            )
        return path

    def array(self, name: str) -> NDArray[Any]:
        if name in self._arrays:
            return self._arrays[name]
        # Copy-on-write gives Numba one array type for trained and for loaded models.
        return np.asarray(np.load(self.file(f"{name}.npy"), mmap_mode="c", allow_pickle=False))

    def arrays(self, name: str, group: type[T]) -> T:
        """Read a named tuple of arrays, or of further such tuples."""
        return group(
            *(
                self.arrays(f"{name}.{member}", inner)
                if hasattr(inner, "_fields")
                else self.array(f"{name}.{member}")
                for member, inner in get_type_hints(group).items()
            )
        )

    def json(self, name: str, shape: type[T]) -> T:
        if name in self._documents:
            return msgspec.convert(self._documents[name], shape)
        return msgspec.json.decode(self.file(f"{name}.json").read_bytes(), type=shape)

    def with_json(self, name: str, document: object) -> Self:
        """For a migration: the part as if it held this document."""
        return replace(self, _documents={**self._documents, name: document})

    def with_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """For a migration: the part as if it held these arrays."""
        return replace(self, _arrays={**self._arrays, **arrays})

    def with_file_renamed(self, old: str, new: str) -> Self:
        """For a migration: the part as if its file `old` were called `new`."""
        stored = self._stored_names.get(old, old)
        return replace(self, _stored_names={**self._stored_names, new: stored})


class PartWriter:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder

    def array(self, name: str, values: NDArray[Any]) -> None:
        np.save(self.folder / f"{name}.npy", values, allow_pickle=False)

    def arrays(self, name: str, group: NamedTuple) -> None:
        for member, value in group._asdict().items():
            write = self.array if isinstance(value, np.ndarray) else self.arrays
            write(f"{name}.{member}", value)

    def json(self, name: str, value: object) -> None:
        (self.folder / f"{name}.json").write_bytes(msgspec.json.encode(value))
