"""Excel workbooks, read a row at a time."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from verimodal.core import limits
from verimodal.core.errors import InputError
from verimodal.data.readers.formats.base import (
    BrokenCell,
    Row,
    Source,
    Table,
    find_header,
    rows_below,
)

_ALWAYS_SAFE_BYTES = 50 * 2**20

# They concern styles and extensions, which are not read.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def open_workbook(source: Source, known: Collection[str], sheet: str | None) -> Table:
    _check_unpacked_size(source)
    with _book(source, saved_values=False) as book:
        titles = _candidate_sheets(book, source, sheet)
        headers = {title: find_header(_grid(source, book, title), known) for title in titles}
    with_posts = [title for title in titles if headers[title].recognised] or titles[:1]
    most = max(headers[title].recognised for title in with_posts)
    # A sheet of notes may well mention one column's name.
    with_posts = [title for title in with_posts if headers[title].recognised >= min(most, 2)]
    if len(with_posts) > 1:
        raise InputError(
            f"{source.name} has several sheets of posts: {', '.join(with_posts)}. "
            "Choose one with --sheet."
        )
    title = with_posts[0]

    def rows(_: Collection[str]) -> Iterator[Row]:
        with _book(source, saved_values=False) as book:
            for row, _cells in rows_below(headers[title], _grid(source, book, title)):
                yield row

    return Table(source.name, headers[title].names, rows)


def _candidate_sheets(book: Any, source: Source, sheet: str | None) -> list[str]:
    if sheet is None:
        titles = [one.title for one in book.worksheets if one.sheet_state == "visible"]
    else:
        titles = [one.title for one in book.worksheets if one.title.lower() == sheet.lower()]
    if not titles:
        raise InputError(
            f"{source.name} has no sheet '{sheet or ''}'. "
            f"Choose with --sheet from: {', '.join(book.sheetnames)}."
        )
    return titles


def _grid(source: Source, book: Any, title: str) -> Iterator[tuple[int, list[object]]]:
    # openpyxl gives formulas or their saved values. Few tables have any, so open the second late.
    with ExitStack() as stack:
        saved_rows, saved_at = None, 0
        for number, cells in enumerate(_sheet_rows(book, title), 1):
            values = [_value(cell) for cell in cells]
            if formulas := [index for index, cell in enumerate(cells) if cell.data_type == "f"]:
                if saved_rows is None:
                    saved_book = stack.enter_context(_book(source, saved_values=True))
                    saved_rows = _sheet_rows(saved_book, title)
                saved, saved_at = next(islice(saved_rows, number - saved_at - 1, None)), number
                for index in formulas:
                    values[index] = _formula_value(cells[index], saved[index])
            yield number, values


def _sheet_rows(book: Any, title: str) -> Iterator[Any]:
    # Some programs state a wrong size, which would cut rows off.
    book[title].reset_dimensions()
    yield from book[title].iter_rows()


def _value(cell: Any) -> object:
    if cell.data_type == "e":
        return BrokenCell(f"the cell shows the error {cell.value}. Correct it in the workbook")
    if isinstance(cell.value, str):
        return unescape(cell.value)
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _formula_value(formula: Any, saved: Any) -> object:
    if saved.value is not None or saved.data_type == "str":
        return _value(saved)
    return BrokenCell(
        f"the formula {str(formula.value)[:40]!r} has no saved value. Open the workbook and "
        "save it again, or format the cell as text"
    )


def _check_unpacked_size(source: Source) -> None:
    """Unpacking stops at the sizes that the archive states, so they can be trusted."""
    with _reading(source), source.open() as file, zipfile.ZipFile(file) as archive:
        packed = sum(part.compress_size for part in archive.infolist())
        unpacked = sum(part.file_size for part in archive.infolist())
    plausible = max(_ALWAYS_SAFE_BYTES, packed * limits.MAX_UNPACKED_RATIO)
    if unpacked > (limit := min(limits.MAX_UNPACKED_BYTES, plausible)):
        raise InputError(
            f"{source.name} unpacks to {unpacked / 2**20:,.0f} MiB, over the limit of "
            f"{limit / 2**20:,.0f} MiB for a workbook of its size. Save the sheet as CSV."
        )


@contextmanager
def _book(source: Source, *, saved_values: bool) -> Iterator[Any]:
    with _reading(source), source.open() as file:
        book = openpyxl.load_workbook(
            file, read_only=True, data_only=saved_values, keep_links=False
        )
        with closing(book):
            yield book


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises whatever the zip or XML layer likes.
        raise InputError(
            f"{source.name} is not a readable .xlsx workbook ({error}). It may be damaged, "
            "protected by a password or in another format. Save it again as .xlsx or CSV."
        ) from None
