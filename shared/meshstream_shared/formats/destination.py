"""Output files that appear whole or not at all."""

import gzip
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from meshstream_shared.errors import MeshstreamError
from meshstream_shared.runtime.files import move_into_place
from meshstream_shared.runtime.termination import unwinding_on_termination


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file under a temporary name, and rename it only if the block ends well.

    A name that ends with .gz is compressed, with no date in it so that equal content is equal.
    """
    with unwinding_on_termination(), ExitStack() as stack:
        # A device or a named pipe cannot be replaced, and holds nothing to lose.
        is_special = path.exists() and not path.is_file()
        file = stack.enter_context(path.open("wb") if is_special else _staged(path))
        if path.suffix.lower() == ".gz":
            packed = gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
            file = cast(IO[bytes], stack.enter_context(packed))
        yield file


@contextmanager
def _staged(path: Path) -> Iterator[IO[bytes]]:
    target = path.resolve()
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".meshstream-", dir=target.parent)
    except OSError as error:
        raise MeshstreamError(f"Cannot write in {target.parent}: {error.strerror}.") from error
    with scratch:
        staged = Path(scratch.name, "partial")
        with staged.open("wb", buffering=1 << 18) as file:
            yield file
        if target.exists():
            shutil.copymode(target, staged)
        move_into_place(staged, target)
