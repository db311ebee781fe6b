"""DataFrames of pandas and Polars, neither of which has to be installed."""

from collections.abc import Collection, Iterator
from typing import Any

from verimodal.data.readers.formats.base import Row, Table, column_key


def is_frame(data: object) -> bool:
    return hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows"))


def open_frame(frame: Any) -> Table:
    is_pandas = hasattr(frame, "itertuples")
    if is_pandas and any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = [str(name) for name in frame.columns]
    keys = [column_key(name) for name in columns]

    def rows(_: Collection[str]) -> Iterator[Row]:
        records = _pandas_rows(frame) if is_pandas else frame.iter_rows()
        for number, cells in enumerate(records, 1):
            yield Row(number, dict(zip(keys, cells, strict=True)))

    return Table("the DataFrame", columns, rows)


def _pandas_rows(frame: Any) -> Iterator[list[object]]:
    """pandas has several kinds of missing value; all become None."""
    for cells, missing in zip(
        frame.itertuples(index=False, name=None), frame.isna().to_numpy(), strict=True
    ):
        yield [None if absent else cell for cell, absent in zip(cells, missing, strict=True)]
