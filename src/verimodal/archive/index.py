"""Exact nearest-neighbour search over blocks of one-byte vectors inside the database.

A graph index would be a second file to keep in step through crashes, and to load in every new
process. Reading 100,000 vectors in blocks takes less time than encoding the query.
"""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from verimodal.matching.vectors import Codes, best_rows, cosines_to

Kind = Literal["views", "claims"]
"""The table whose row numbers own the vectors."""

_BLOCK = 256


def append(db: sqlite3.Connection, kind: Kind, code_of: Mapping[int, Codes]) -> None:
    if not code_of:
        return
    numbers, codes = np.array(list(code_of), dtype="<i8"), np.vstack(list(code_of.values()))
    query = "SELECT number, owners, codes FROM vectors WHERE kind = ? ORDER BY number DESC LIMIT 1"
    if last := db.execute(query, (kind,)).fetchone():
        db.execute("DELETE FROM vectors WHERE number = ?", (last["number"],))
        last_owners, last_codes = _unpack(last)
        numbers, codes = np.concatenate([last_owners, numbers]), np.concatenate([last_codes, codes])
    for start in range(0, len(numbers), _BLOCK):
        part = slice(start, start + _BLOCK)
        block = (kind, numbers[part].tobytes(), codes[part].tobytes())
        db.execute("INSERT INTO vectors (kind, owners, codes) VALUES (?, ?, ?)", block)


def discard(db: sqlite3.Connection, kind: Kind, owners: Collection[int]) -> None:
    if not owners:
        return
    unwanted = np.array(list(owners))
    touched = [block for block in _blocks(db, kind) if np.isin(block[1], unwanted).any()]
    for number, block_owners, codes in touched:
        if (kept := ~np.isin(block_owners, unwanted)).any():
            block = (block_owners[kept].tobytes(), codes[kept].tobytes(), number)
            db.execute("UPDATE vectors SET owners = ?, codes = ? WHERE number = ?", block)
        else:
            db.execute("DELETE FROM vectors WHERE number = ?", (number,))


def is_empty(db: sqlite3.Connection, kind: Kind) -> bool:
    return not db.execute("SELECT 1 FROM vectors WHERE kind = ?", (kind,)).fetchone()


def nearest(
    db: sqlite3.Connection, kind: Kind, queries: NDArray[np.float32], floor: float, count: int
) -> list[dict[int, float]]:
    """For each query, the cosine of its nearest owners, highest first."""
    owners, cosines = [np.empty(0, np.int64)], [np.empty((0, len(queries)), np.float32)]
    for _, block_owners, codes in _blocks(db, kind):
        owners.append(block_owners)
        cosines.append(cosines_to(codes, queries))
    numbers = np.concatenate(owners)
    return [
        {int(numbers[row]): float(column[row]) for row in best_rows(column, floor, count)}
        for column in np.concatenate(cosines).T
    ]


def _blocks(db: sqlite3.Connection, kind: Kind) -> Iterator[tuple[int, NDArray[np.int64], Codes]]:
    for row in db.execute("SELECT number, owners, codes FROM vectors WHERE kind = ?", (kind,)):
        yield row["number"], *_unpack(row)


def _unpack(row: sqlite3.Row) -> tuple[NDArray[np.int64], Codes]:
    owners = np.frombuffer(row["owners"], dtype="<i8")
    return owners, np.frombuffer(row["codes"], dtype=np.int8).reshape(len(owners), -1)
