"""JSON Lines, and JSON as programs and pandas write a table."""

import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from verimodal.core import limits
from verimodal.core.errors import InputError
from verimodal.data.readers.formats.base import Row, Table, column_key, is_blank
from verimodal.data.readers.formats.text import TextFile

_MOST_COLUMNS = 1000
_Records = Callable[[], Iterable[tuple[int, object]]]


def open_json(file: TextFile, known: Collection[str]) -> Table:
    """The content decides between lines and one document: both are found under either suffix."""
    name = file.source.name
    if _has_a_record_a_line(file):
        return _table(file, lambda: _lines(file))
    with file.source.open() as raw:
        if raw.seek(0, io.SEEK_END) > limits.MAX_JSON_BYTES:
            raise InputError(
                f"{name} is over the limit of {limits.MAX_JSON_BYTES // 2**20} MiB for one JSON "
                "document. Save it as JSON Lines or Parquet, which have no limit."
            )
    document = _parse("".join(file.lines(limit=limits.MAX_JSON_BYTES)) or "[]", name, 1)
    records = _records(document, known, name)
    return _table(file, lambda: enumerate(records, 1))


def _has_a_record_a_line(file: TextFile) -> bool:
    lines = filter(None, map(str.strip, file.lines(limit=limits.MAX_JSON_BYTES)))
    first, second = next(lines, ""), next(lines, "")
    return first.startswith("{") and first.endswith("}") and bool(second)


def _lines(file: TextFile) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            yield number, _parse(line.rstrip(), file.source.name, number)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, row {first_line + error.lineno - 1}: this is not valid JSON "
            f"({error.msg}, column {error.colno}). Correct or remove that line."
        ) from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}, row {first_line}: cannot read this JSON ({error}).") from None


def _records(document: Any, known: Collection[str], name: str) -> list[Any]:
    if isinstance(document, list):
        return document
    if isinstance(document, dict):
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            rows = (row if isinstance(row, list) else [] for row in document["data"])
            return [dict(zip(map(str, document["columns"]), row, strict=False)) for row in rows]
        values = list(document.values())
        if any(column_key(key) in known for key in document):
            if all(isinstance(column, dict) for column in values):
                index = dict.fromkeys(row for column in values for row in column)
                return [{key: cells.get(row) for key, cells in document.items()} for row in index]
            if all(isinstance(column, list) and len(column) == len(values[0]) for column in values):
                return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
        lists = [
            one for one in values if isinstance(one, list) and one and isinstance(one[0], dict)
        ]
        if any(column_key(key) in known and not _is_nested(document[key]) for key in document):
            return [document]
        if len(lists) == 1:
            return lists[0]
        if not lists and all(isinstance(record, dict) for record in values):
            return [
                record if "id" in map(column_key, record) else {"id": key, **record}
                for key, record in document.items()
            ]
        if not lists:
            return [document]
    raise InputError(f'{name} does not hold one list of posts. Write it as [{{"text": ...}}, ...].')


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def _table(file: TextFile, records: _Records) -> Table:
    name = file.source.name

    def fields() -> Iterator[tuple[int, dict[str, object]]]:
        for number, record in records():
            if not isinstance(record, dict):
                raise InputError(
                    f'{name}, row {number}: a post must be an object, such as {{"text": ...}}.'
                )
            yield number, dict(_flatten(record))

    def rows(_: Collection[str]) -> Iterator[Row]:
        for number, cells in fields():
            if not all(map(is_blank, cells.values())):
                yield Row(number, {column_key(key): cell for key, cell in cells.items()})

    # Any record may be the first to have a key.
    columns: dict[str, str] = {}
    for _, cells in fields():
        if len(columns) < _MOST_COLUMNS:
            columns.update((column_key(key), key) for key in cells)
    return Table(name, list(columns.values()), rows, file.notice())


def _flatten(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Nested values can be named as `tweet.text`."""
    for key, value in record.items():
        yield prefix + key, value
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
