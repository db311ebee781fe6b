"""The queue's SQLite file. Whatever has been acknowledged is on disk."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verimodal.core.errors import InputError

FORMAT_VERSION = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE detector (fingerprint TEXT NOT NULL);
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, created TEXT NOT NULL, warnings TEXT NOT NULL
);
CREATE TABLE posts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT REFERENCES jobs ON DELETE SET NULL,
    turn INTEGER NOT NULL,  -- the order of scoring
    scored INTEGER NOT NULL DEFAULT 0,
    claim TEXT,
    p_fake REAL,
    verdict TEXT,
    seen_before INTEGER,
    readable TEXT,  -- the indexes of its readable pictures
    error TEXT,
    post_id TEXT NOT NULL,
    text TEXT,  -- as scored: it may have been read from a screenshot
    result TEXT,
    post TEXT NOT NULL
);
CREATE INDEX posts_by_job ON posts (job, scored, p_fake);
CREATE INDEX posts_by_claim ON posts (claim);
CREATE INDEX posts_unscored ON posts (turn) WHERE NOT scored;
CREATE TABLE claims (
    id TEXT PRIMARY KEY,
    fold TEXT NOT NULL,
    post INTEGER NOT NULL,  -- the copy that is shown
    label TEXT,
    note TEXT NOT NULL DEFAULT '',
    decided_at TEXT,
    archive_is_behind INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX claims_behind ON claims (id) WHERE archive_is_behind;
CREATE TABLE views (  -- the pictures that new ones are compared with
    digest TEXT NOT NULL, fold TEXT NOT NULL, file TEXT NOT NULL, crop TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX views_by_digest ON views (digest);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(file, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        # SQLite's own lower() knows ASCII only.
        self._connection.create_function("casefold", 1, str.casefold, deterministic=True)
        try:
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
            version = self._connection.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"Cannot open the queue {file}: {error}. Move it away to start an empty one; "
                "its decisions are in the archive too."
            ) from None
        if version > FORMAT_VERSION:
            raise InputError(f"The queue {file} is from a newer verimodal. Upgrade to open it.")
        if version == 0:
            self._connection.executescript(_SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._connection:
                yield self._connection
        except sqlite3.OperationalError as error:
            raise OSError(f"Cannot use the queue {self._file}: {error}.") from error

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.transaction() as connection:
            return connection.execute(query, values).fetchall()

    def use_detector(self, fingerprint: str) -> None:
        """Scores of different detectors cannot be ranked together, so a change scores all anew."""
        if [row[0] for row in self.rows("SELECT fingerprint FROM detector")] == [fingerprint]:
            return
        with self.transaction() as connection:
            connection.execute("UPDATE posts SET scored = 0")
            connection.execute("DELETE FROM views")
            connection.execute("DELETE FROM detector")
            connection.execute("INSERT INTO detector VALUES (?)", (fingerprint,))

    def close(self) -> None:
        with self._lock:
            self._connection.close()
