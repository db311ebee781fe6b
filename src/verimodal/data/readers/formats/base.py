"""What all table formats have in common."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from verimodal.core.errors import InputError

ROWS_ABOVE_HEADER = 30


@dataclass(frozen=True, slots=True)
class Source:
    """A table's file, on disk or uploaded."""

    name: str
    content: Path | bytes

    def open(self) -> BinaryIO:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            return self.content.open("rb")
        except OSError as error:
            raise InputError(f"Cannot open {self.name}: {error.strerror}.") from None


class Row(NamedTuple):
    number: int
    """As the user's editor shows it."""
    cells: Mapping[str, object]
    """By `column_key`."""
    warning: str | None = None


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Callable[[Collection[str]], Iterator[Row]]
    """Starts a new pass over the rows that are not empty, with at least the given columns."""
    notice: str | None = None
    """A doubt about the text's encoding."""


@dataclass(frozen=True, slots=True)
class BrokenCell:
    """A cell without a usable value. It is a fault only in a column that is read."""

    why: str


def column_key(name: object) -> str:
    """A column's name without regard to case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "_", str(name).casefold()).strip("_")


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


Grid = Iterable[tuple[int, Sequence[object]]]
"""Numbered rows of cells, among which the header has yet to be found."""


class Header(NamedTuple):
    recognised: int
    row: int
    names: list[str]


def find_header(grid: Grid, known: Collection[str]) -> Header:
    """The first of the top rows with the most known column names; a title may stand above it."""
    best, best_rank = Header(0, 0, []), (0, 0)
    filled = ((number, cells) for number, cells in grid if not all(map(is_blank, cells)))
    for number, cells in islice(filled, ROWS_ABOVE_HEADER):
        names = ["" if cell is None else str(cell).strip() for cell in cells]
        recognised = len({column_key(name) for name in names if len(name) < 200} & set(known))
        # With no known name anywhere, the widest row is the best one to show in the message.
        rank = (recognised, 1 if recognised else sum(map(bool, names)))
        if rank > best_rank:
            best, best_rank = Header(recognised, number, names), rank
    return best


def rows_below(header: Header, grid: Grid) -> Iterator[tuple[Row, Sequence[object]]]:
    """Each filled row under the header, with its cells as they came."""
    keys = [column_key(name) for name in header.names]
    for number, cells in grid:
        # Files that were joined end to end repeat their header.
        repeated = len(keys) > 1 and all(
            isinstance(cell, str) and cell.strip("\ufeff ") == name
            for cell, name in zip(cells, header.names, strict=False)
        )
        if number > header.row and not repeated and not all(map(is_blank, cells)):
            yield Row(number, dict(zip(keys, cells, strict=False))), cells
