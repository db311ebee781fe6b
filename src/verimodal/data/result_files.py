"""Writing results as they come, so that a run that is cut short can continue.

Results go to a hidden journal beside the output: the job's key, then one JSON line a row. The
output is made from it at the end, and until then an earlier output stays as it is.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from verimodal.core.errors import InputError
from verimodal.core.files import replacing
from verimodal.core.result import FIELDS_WITHOUT_EVIDENCE, Result
from verimodal.data.spreadsheets import csv_bytes

_BATCH_ROWS = 2000
_Batches = Iterable[list[dict[str, Any]]]


class ResultFile:
    """`job_key` stands for all that shapes the results. Another key starts afresh."""

    def __init__(self, path: Path, *, job_key: str, evidence: bool) -> None:
        if path.suffix.lower() not in _WRITERS:
            raise InputError(f"Cannot write {path}. End its name in .csv, .jsonl or .parquet.")
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
        self.path = path
        self.done = 0
        """How many rows this job has written, in this run and in earlier ones."""
        self._fields = tuple(Result.model_fields) if evidence else FIELDS_WITHOUT_EVIDENCE
        self._journal = path.with_name(f".{path.name}.journal")
        self._failed = 0
        heading = f"{json.dumps([job_key, self._fields])}\n".encode()
        with self._writing():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._size = self._recover(heading)
            if not self._size:
                self._size = self._journal.write_bytes(heading)
            os.truncate(self._journal, self._size)

    def append(self, results: Sequence[Result]) -> None:
        fields = set(self._fields)
        lines = "".join(f"{one.model_dump_json(include=fields)}\n" for one in results).encode()
        with self._writing():
            self._check_untouched()
            try:
                with self._journal.open("ab") as journal:
                    journal.write(lines)
                    journal.flush()
                    os.fsync(journal.fileno())
            except BaseException:
                os.truncate(self._journal, self._size)
                raise
        self._size += len(lines)
        self.done += len(results)
        self._failed += sum(one.error is not None for one in results)

    def finish(self) -> tuple[int, int]:
        """Put the output in place. Gives the number of rows, and of those with an error."""
        with self._writing():
            self._check_untouched()
            with replacing(self.path) as partial, partial.open("wb") as output:
                _WRITERS[self.path.suffix.lower()](output, self._fields, self._batches())
            self._journal.unlink()
        return self.done, self._failed

    def _recover(self, heading: bytes) -> int:
        """Count the whole rows that this job left, and give the journal's size up to their end."""
        with self._journal.open("ab+") as journal:
            journal.seek(0)
            if journal.readline(len(heading)) != heading:
                return 0
            size = len(heading)
            for line in journal:
                try:
                    result = Result.model_validate_json(line)
                except ValueError:
                    break
                if not line.endswith(b"\n"):
                    break
                size += len(line)
                self.done += 1
                self._failed += result.error is not None
        return size

    def _check_untouched(self) -> None:
        if not self._journal.exists() or self._journal.stat().st_size != self._size:
            raise InputError(f"Another run is writing {self.path}. Wait, or choose another --out.")

    def _batches(self) -> _Batches:
        with self._journal.open("rb") as journal:
            journal.readline()
            while batch := [json.loads(line) for line in islice(journal, _BATCH_ROWS)]:
                yield batch

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror or error}. Make room, close the "
                "file or check its permissions, then run the same command: it will continue."
            ) from None


def _as_json(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _write_jsonl(output: BinaryIO, fields: Sequence[str], batches: _Batches) -> None:
    for batch in batches:
        output.writelines(f"{_as_json(row)}\n".encode() for row in batch)


def _write_csv(output: BinaryIO, fields: Sequence[str], batches: _Batches) -> None:
    output.write(csv_bytes([fields], first=True))
    for batch in batches:
        rows = (row | {"warnings": " | ".join(row["warnings"])} for row in batch)
        cells = ([_as_json(row[name]) for name in fields] for row in rows)
        output.write(csv_bytes(cells, first=False))


def _write_parquet(output: BinaryIO, fields: Sequence[str], batches: _Batches) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # The types are stated, because a batch in which a field is always null would not show them.
    types: dict[Any, Any] = {
        float | None: pa.float64(),
        int | None: pa.int64(),
        list[str]: pa.list_(pa.string()),
    }
    schema = pa.schema(
        (name, types.get(Result.model_fields[name].annotation, pa.string())) for name in fields
    )
    with pq.ParquetWriter(output, schema) as writer:
        for batch in batches:
            rows = [
                {name: _as_json(row[name]) for name in fields} | {"warnings": row["warnings"]}
                for row in batch
            ]
            writer.write_table(pa.Table.from_pylist(rows, schema))


_WRITERS: dict[str, Callable[[BinaryIO, Sequence[str], _Batches], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}
