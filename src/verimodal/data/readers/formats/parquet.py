"""Parquet, read in small batches and only in the columns that are needed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from verimodal.core.errors import InputError
from verimodal.data.readers.formats.base import Row, Source, Table, column_key

# Small, because a cell may hold a picture's bytes.
_BATCH_ROWS = 128


def open_parquet(source: Source) -> Table:
    with _opened(source) as file:
        columns = list(file.schema_arrow.names)

    def rows(keys: Collection[str]) -> Iterator[Row]:
        wanted = [name for name in columns if column_key(name) in keys]
        with _opened(source) as file:
            batches = file.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False)
            records = chain.from_iterable(map(_records, batches))
            for number, cells in enumerate(records, 1):
                yield Row(number, cells)

    return Table(source.name, columns, rows)


def _records(batch: pa.RecordBatch) -> Iterator[dict[str, object]]:
    keys = [column_key(name) for name in batch.schema.names]
    # Python's datetime has no nanoseconds, and Arrow would turn to pandas for them.
    columns = [
        column.cast(pa.timestamp("us"), safe=False)
        if pa.types.is_timestamp(column.type)
        else column
        for column in batch.columns
    ]
    for cells in zip(*(column.to_pylist() for column in columns), strict=True):
        yield dict(zip(keys, cells, strict=True))


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    try:
        with source.open() as file:
            yield pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{source.name} is not a readable Parquet file ({str(error).strip()}). Export it again."
        ) from None
