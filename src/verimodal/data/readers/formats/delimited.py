"""CSV and TSV, whichever separator they use."""

import csv
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from verimodal.core import limits
from verimodal.core.errors import InputError
from verimodal.data.readers.formats.base import Header, Row, Table, find_header, rows_below
from verimodal.data.readers.formats.text import TextFile
from verimodal.data.spreadsheets import unguard

_SEPARATORS = ",\t;|"
_SAMPLE_ROWS = 200
_QUOTING = 'Put quotes around a cell that holds the separator or a line break, and write " as "".'

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))


def open_delimited(file: TextFile, known: Collection[str]) -> Table:
    name = file.source.name
    separator, header = _choose_separator(file, known)
    quoted = separator != "\t" or not _is_plain_tsv(file, header)
    width = len(header.names)

    def rows(_: Collection[str]) -> Iterator[Row]:
        for row, cells in rows_below(header, _grid(file, separator, header.row, quoted=quoted)):
            count = f"{name}, row {row.number} has {len(cells)} cells, and the header {width}."
            if any(str(cell).strip() for cell in cells[width:]):
                raise InputError(f"{count} {_QUOTING}")
            yield row._replace(warning=count) if len(cells) < width else row

    return Table(name, header.names, rows, file.notice())


def _grid(
    file: TextFile, separator: str, start: int, *, quoted: bool = True, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Rows from line `start` on, each with the number of the line where it begins."""
    start = max(start, 1)
    reader = csv.reader(
        islice(file.lines(), start - 1, None),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    number = start
    try:
        for cells in reader:
            yield number, [unguard(cell) for cell in cells]
            number = start + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{file.source.name}, row {number}: a cell opens with a quote and does not end with "
            f"one ({error}). {_QUOTING}"
        ) from None


def _choose_separator(file: TextFile, known: Collection[str]) -> tuple[str, Header]:
    """The one that reveals the most known columns; for a lone column, one that splits no row."""

    def rank(separator: str) -> tuple[tuple[int, int, int], str, Header]:
        sample = list(islice(_grid(file, separator, 1, strict=False), _SAMPLE_ROWS))
        header = find_header(sample, known)
        width = len(header.names)
        fitting = sum(len(cells) == width for number, cells in sample if number > header.row)
        return (header.recognised, width > 1 and fitting > 0, fitting), separator, header

    return max(map(rank, _SEPARATORS), key=lambda ranked: ranked[0])[1:]


def _is_plain_tsv(file: TextFile, header: Header) -> bool:
    """Whether quotes are ordinary characters here, as in most TSV that programs write.

    Taken for quoting, they would merge rows or vanish from the text.
    """
    tabs = [0, 0]
    for line in islice(file.lines(), header.row, None):
        if line.strip():
            tabs[line.count("\t") == len(header.names) - 1] += 1
    uneven, even = tabs
    with suppress(InputError):
        grid = _grid(file, "\t", header.row)
        records = sum(any(map(str.strip, cells)) for _, cells in grid) - 1
        return not uneven and len(header.names) > 1 and records < even
    return not uneven
