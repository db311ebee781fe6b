"""Dates in their usual spellings. A date that can be read in two ways is never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from verimodal.data.options import DateOrder
from verimodal.data.readers.cells import CellError, as_optional

_NUMERIC = re.compile(r"(\d{1,2})([/.\-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)(.*)", re.DOTALL)
_EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# CST, IST and BST are left out: each names several zones.
_ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8,
    "PDT": -7, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
}  # fmt: skip


class DateReader:
    """Reads one column. Shown all of it first, it learns the order from a date like 25/04/2020."""

    def __init__(self, order: DateOrder | None) -> None:
        self._stated = order
        self._orders: list[DateOrder] = [order] if order else ["dmy", "mdy", "ymd"]

    def observe(self, cell: object) -> None:
        self._orders = list(self._readings(cell))

    def is_certain(self, cell: object) -> bool:
        return len(set(self._readings(cell).values())) == 1

    def __call__(self, cell: object) -> datetime | None:
        readings = self._readings(cell)
        if len(set(readings.values())) > 1:
            choices = " or ".join(
                f"--date-order {order} ({moment:%d %B %Y})" for order, moment in readings.items()
            )
            raise CellError(f"the date {as_optional(cell)!r} is ambiguous. Give {choices}")
        return next(iter(readings.values()))

    def _readings(self, cell: object) -> dict[DateOrder, datetime | None]:
        """What the cell means under each order that still fits the column."""
        text = "" if isinstance(cell, date) else as_optional(cell) or ""
        if not (numeric := _NUMERIC.fullmatch(text)):
            return dict.fromkeys(self._orders, parse_date(cell))
        first, separator, second, third, rest = numeric.groups()
        readings: dict[DateOrder, datetime | None] = {}
        for order in self._orders:
            if order == "ymd" and not self._stated and (separator != "-" or len(third) == 4):
                continue
            parts = dict(zip(order, map(int, (first, second, third)), strict=True))
            year = parts["y"] + (0 if parts["y"] > 99 else 2000 if parts["y"] < 69 else 1900)
            with suppress(CellError, ValueError):
                readings[order] = parse_date(f"{date(year, parts['m'], parts['d'])}{rest}")
        if not readings:
            raise CellError(
                f"{text[:40]!r} is no date in the order {' or '.join(self._orders)}, which "
                f"{'--date-order gives' if self._stated else 'the rows above it allow'}. "
                "Write dates as 2020-04-25"
            )
        return readings


def parse_date(cell: object) -> datetime | None:
    """A date whose spelling leaves no doubt, in UTC. One without a zone is taken to be in UTC."""
    if isinstance(cell, date) and not isinstance(cell, datetime):
        cell = datetime(cell.year, cell.month, cell.day)
    if (text := as_optional(cell)) is None:
        return None
    try:
        moment = _from_number(text) if re.fullmatch(r"\d+(\.\d+)?", text) else _from_words(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise CellError(
            f"cannot read {text[:40]!r} as a date. Write it as 2020-04-25 or "
            "2020-04-25 14:30+02:00, or leave the column out with --column date="
        ) from None


def _from_number(text: str) -> datetime:
    digits = len(text.partition(".")[0])
    if digits == 5:
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86400))
    if layout := {4: "%Y", 8: "%Y%m%d", 14: "%Y%m%d%H%M%S"}.get(digits):
        return datetime.strptime(text, layout)
    # Seconds since 1970, or thousandths, millionths or billionths of them.
    if digits >= 9 and digits % 3 != 2:
        return datetime.fromtimestamp(float(text) / 1000 ** ((digits - 9) // 3), UTC)
    raise ValueError(text)


def _from_words(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > 80:
        raise ValueError(text)
    text = re.sub(r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*日", r"\1-\2-\3 ", text)
    # dateutil would read GMT+2 the POSIX way, as two hours behind.
    text = re.sub(r"(?:GMT|UTC)\s*(?=[+-]\d)", "", text)
    # It also swaps day and month to make a date fit, and fills in what is not given.
    if year_first := re.match(r"(\d{4})[/.\-](\d\d?)[/.\-](\d\d?)", text):
        date(*map(int, year_first.groups()))
    elif re.search(r"(?<![\d:])\d\d?([/.\-])\d\d?\1\d", text):
        raise ValueError(text)
    one: datetime
    one, other = (
        parser.parse(text, default=datetime(year, month, 1), tzinfos=_zone_offset)
        for year, month in ((2000, 1), (2004, 3))
    )
    if one != other:
        raise ValueError(text)
    return one


def _zone_offset(name: str | None, seconds: int | None) -> int:
    if seconds is not None or name is None:
        return seconds or 0
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600
