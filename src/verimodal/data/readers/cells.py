"""Plain values from a table's cells."""

import math
import re
from decimal import Decimal

from verimodal.core.post import Part
from verimodal.data.readers.formats.base import BrokenCell, column_key

_NO_VALUE = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "none", "\\n"})
_PARTS: dict[str, Part] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class CellError(Exception):
    """The cause and remedy of a fault in one cell. The table's reader adds where it is."""


def as_text(cell: object) -> str:
    """The cell as it was typed: "NA" stays a word, and 7.0 from a spreadsheet is "7"."""
    if isinstance(cell, BrokenCell):
        raise CellError(cell.why)
    if isinstance(cell, list | dict | tuple):
        raise CellError("the cell holds several values. Name a column of single ones with --column")
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float | Decimal) and math.isfinite(cell) and cell == int(cell):
        return str(int(cell))
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    # JSON can hold half an emoji, where a post was cut short, and nothing can encode that.
    return re.sub("[\ud800-\udfff]", "\ufffd", text).replace("\r\n", "\n").rstrip("\0").strip()


def as_optional(cell: object) -> str | None:
    """For every column but the text and the id, "NA" and its kin mean that there is no value."""
    if isinstance(cell, BrokenCell) and "#N/A" in cell.why:
        return None
    text = as_text(cell)
    return None if text.lower() in _NO_VALUE else text


def as_part(cell: object) -> Part | None:
    if (text := as_optional(cell)) is None:
        return None
    if (part := _PARTS.get(column_key(text).removesuffix("set").rstrip("_"))) is None:
        raise CellError(
            f"{text[:40]!r} is not train, validation or test. "
            "Correct it, or leave the column out with --column split="
        )
    return part


def is_rounded_id(cell: object) -> bool:
    """Whether a long id has been through a floating-point number, and lost its last digits."""
    if isinstance(cell, float):
        return abs(cell) >= 1e15
    return isinstance(cell, str) and bool(re.fullmatch(r"\d[.,]\d+[eE]\+\d\d", cell.strip()))
