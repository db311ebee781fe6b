"""CSV that opens correctly in Excel, and in which nobody's text runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Text that already starts with the guard gets another, so that reading removes only ours.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)'*(\s*[=+\-@＝＋－＠]|[\t\r])")


def csv_bytes(rows: Iterable[Sequence[object]], *, first: bool) -> bytes:
    """Lines of CSV. The first lines of a file carry the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_guard(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig" if first else "utf-8", errors="replace")


def unguard(cell: str) -> str:
    """Take off the apostrophe that `csv_bytes` puts before what looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _guard(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
