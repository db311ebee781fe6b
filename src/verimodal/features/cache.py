"""One feature's arrays, by the hash of the text or picture they come from."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from verimodal.core.progress import log
from verimodal.core.storage import CacheError, use_item

Stored = NDArray[np.float16]
_T = TypeVar("_T")
_DAMAGE = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,  # a damaged schema
    sqlite3.SQLITE_READONLY,  # a damaged version number in the header
)


class Store(Protocol):
    def missing(self, digests: Iterable[str]) -> list[str]: ...
    def get(self, digest: str) -> Stored | None: ...
    def put(self, arrays: Mapping[str, Stored]) -> None: ...


class MemoryStore:
    """Holds one call's arrays when nothing may be written to disk."""

    def __init__(self) -> None:
        self._arrays: dict[str, Stored] = {}

    def missing(self, digests: Iterable[str]) -> list[str]:
        return [digest for digest in digests if digest not in self._arrays]

    def get(self, digest: str) -> Stored | None:
        return self._arrays.get(digest)

    def put(self, arrays: Mapping[str, Stored]) -> None:
        self._arrays.update(arrays)


class DiskStore:
    """A SQLite file that threads and processes share. What is damaged counts as missing."""

    def __init__(self, key: str, description: str) -> None:
        self._key, self._description = key, description
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._path = use_item("features", key, description) / "arrays.sqlite"

    def __del__(self) -> None:
        self._close()

    def missing(self, digests: Iterable[str]) -> list[str]:
        wanted, query = list(digests), "SELECT 1 FROM arrays WHERE digest = ?"
        return self._use(lambda db: [d for d in wanted if not db.execute(query, (d,)).fetchone()])

    def get(self, digest: str) -> Stored | None:
        query = (
            "SELECT CAST(shape AS BLOB), checksum, CAST(data AS BLOB) FROM arrays WHERE digest = ?"
        )
        row = self._use(lambda db: db.execute(query, (digest,)).fetchone())
        if row is None or None in row:
            return None
        shape, checksum, data = row
        if checksum != _checksum(digest, shape, data):
            return None
        return np.frombuffer(data, "<f2").reshape(np.frombuffer(shape, "<i4"))

    def put(self, arrays: Mapping[str, Stored]) -> None:
        rows = []
        for digest, array in arrays.items():
            shape, data = np.array(array.shape, "<i4").tobytes(), array.astype("<f2").tobytes()
            rows.append((digest, shape, _checksum(digest, shape, data), data))
        self._use(lambda db: db.executemany("REPLACE INTO arrays VALUES (?, ?, ?, ?)", rows))

    def _use(self, action: Callable[[sqlite3.Connection], _T]) -> _T:
        with self._lock:
            try:
                return self._transact(action)
            except UnicodeDecodeError:
                pass  # SQLite's complaint quoted the damaged bytes
            except (OSError, sqlite3.Error) as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                    raise CacheError(error) from None
            log.warning("The cache file %s is damaged. It will be computed again.", self._path)
            self._close()
            try:
                for suffix in ("", "-wal", "-shm"):
                    self._path.with_name(self._path.name + suffix).unlink(missing_ok=True)
                return self._transact(action)
            except (OSError, sqlite3.Error) as error:
                raise CacheError(error) from None

    def _transact(self, action: Callable[[sqlite3.Connection], _T]) -> _T:
        with self._connection or self._connect() as connection:
            return action(connection)

    def _connect(self) -> sqlite3.Connection:
        # Another process may have pruned the folder since it was made.
        folder = use_item("features", self._key, self._description)
        # Changing the journal mode fails at once, without waiting, when two processes do it.
        with FileLock(folder / "lock"):
            self._connection = sqlite3.connect(self._path, timeout=120, check_same_thread=False)
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS arrays (digest TEXT PRIMARY KEY, shape, checksum, data)"
            )
        return self._connection

    def _close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None


def _checksum(digest: str, shape: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(digest.encode() + shape))
