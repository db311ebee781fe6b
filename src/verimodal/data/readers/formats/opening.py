"""Choosing the reader for a table's file."""

from collections.abc import Collection
from pathlib import PurePath

from verimodal.core.errors import InputError
from verimodal.data.options import ReadOptions
from verimodal.data.readers.formats.base import Source, Table
from verimodal.data.readers.formats.delimited import open_delimited
from verimodal.data.readers.formats.json_files import open_json
from verimodal.data.readers.formats.text import TextFile

_DELIMITED = (".csv", ".tsv", ".tab")
_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOK = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
TABLE_SUFFIXES = (*_DELIMITED, *_JSON, *_WORKBOOK, *_PARQUET)
"""A .txt file is read when it is named, but in a folder it is more likely a note."""


def open_table(source: Source, options: ReadOptions, known: Collection[str]) -> Table:
    """`known` holds the keys of the columns by which the header can be recognised."""
    suffix = PurePath(source.name).suffix.lower()
    # openpyxl and pyarrow are slow to import, so only their own formats pay for them.
    if suffix in _WORKBOOK:
        from verimodal.data.readers.formats.workbook import open_workbook

        return open_workbook(source, known, options.sheet)
    if suffix in _PARQUET:
        from verimodal.data.readers.formats.parquet import open_parquet

        return open_parquet(source)
    if suffix in _JSON:
        return open_json(TextFile.of(source, options.encoding), known)
    if suffix in (*_DELIMITED, ".txt"):
        return open_delimited(TextFile.of(source, options.encoding), known)
    raise InputError(
        f"Cannot read {source.name} as a table. "
        "Save it as .csv, .tsv, .json, .jsonl, .parquet or .xlsx."
    )
