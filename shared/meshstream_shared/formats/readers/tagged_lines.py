"""What MEDLINE text and RIS have in common: records made of tagged lines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from meshstream_shared.errors import InputError
from meshstream_shared.intake import MAX_RECORD_SIZE


@dataclass
class RecordLines:
    """One record's lines, as they are gathered."""

    first_line: int
    lines: list[str] = field(default_factory=list)
    _size: int = 0

    @property
    def place(self) -> str:
        return f"line {self.first_line}"

    def add(self, line: str) -> None:
        self._size += len(line) + 1
        if self._size > MAX_RECORD_SIZE:
            raise InputError(f"the record at {self.place} is over {MAX_RECORD_SIZE:,} characters")
        self.lines.append(line)


def unjoined(lines: Iterable[tuple[int, str]], opening: str) -> Iterator[tuple[int, str]]:
    """Part the line where a file with no final line end was joined to the next one."""
    for number, line in lines:
        before, found, value = line.partition(opening)
        if found and before.strip() and value.strip().isalnum():
            yield number, before.removesuffix("\ufeff")
            yield number, opening + value
        else:
            yield number, line
