"""The archive's one SQLite file. Posts, pictures and index change together or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from verimodal.core.errors import InputError
from verimodal.features.specs import PictureFeature, TextFeature

FORMAT_VERSION = 1
FILE_NAME = "archive.sqlite"

_APPLICATION_ID = int.from_bytes(b"VMAR")
_SECONDS_TO_WAIT = 120
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE about (encoders TEXT NOT NULL, state TEXT NOT NULL);
CREATE TABLE claims (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE posts (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, content_hash TEXT NOT NULL,
    label TEXT, date TEXT, claim INTEGER REFERENCES claims,
    source TEXT, event TEXT, note TEXT, text TEXT NOT NULL
);
CREATE INDEX posts_by_claim ON posts (claim);
CREATE TABLE pictures (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE post_pictures (
    post INTEGER REFERENCES posts ON DELETE CASCADE, position INTEGER,
    picture TEXT NOT NULL REFERENCES pictures, PRIMARY KEY (post, position)
) WITHOUT ROWID;
CREATE INDEX posts_by_picture ON post_pictures (picture);
CREATE TABLE views (
    number INTEGER PRIMARY KEY, picture TEXT NOT NULL REFERENCES pictures ON DELETE CASCADE,
    crop TEXT NOT NULL, landmarks BLOB NOT NULL
);
CREATE INDEX views_by_picture ON views (picture);
CREATE TABLE vectors (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, owners BLOB NOT NULL, codes BLOB NOT NULL
);
CREATE INDEX vectors_by_kind ON vectors (kind)
"""


class Encoders(BaseModel):
    """What made the archive's vectors. Each gets its revision when it is first used."""

    picture: PictureFeature
    claim: TextFeature


class Database:
    """Every transaction has its own connection, so threads and processes need no more care."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder.absolute() / FILE_NAME

    def create(self, encoders: Encoders) -> None:
        """Make the archive, unless it is there."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in self.folder.iterdir()}
        except OSError as error:
            raise InputError(
                f"Cannot make an archive at {self.folder}: {str(error.strerror).lower()}. "
                "Give a new or empty folder that you can write to."
            ) from None
        if names and FILE_NAME not in names:
            raise InputError(
                f"{self.folder} holds other files and is not an archive. Give an archive's "
                "folder, or a new or empty one."
            )
        with self._connect("rwc") as db:
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA.split(";"):
                    db.execute(statement)
                db.execute("INSERT INTO about VALUES (?, '')", (encoders.model_dump_json(),))
            db.commit()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """When the block ends, its changes are on the disk."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db
            if db.total_changes:
                db.execute("UPDATE about SET state = hex(randomblob(16))")
            db.commit()

    def damaged(self, cause: object) -> InputError:
        return InputError(
            f"The archive {self._file} is damaged ({cause}). Restore it from a backup, or add "
            "its posts to a new archive."
        )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        if not self._file.is_file():
            raise InputError(
                f"There is no archive at {self.folder}. Check the path, or make one with: "
                f"verimodal archive add DATA --archive {self.folder}"
            )
        with self._connect("rw") as db:
            db.execute(begin)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise self.damaged("it is not an archive's file")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT_VERSION:
                raise InputError(
                    f"The archive {self.folder} has format {version}, and this version of "
                    f"verimodal reads format {FORMAT_VERSION}. Upgrade verimodal."
                )
            yield db

    @contextmanager
    def _connect(self, mode: str) -> Iterator[sqlite3.Connection]:
        # The rollback journal, unlike a write-ahead log, leaves one file that can be copied or
        # read from a read-only disk. Secure deletion leaves no trace of a removed post in it.
        address = f"{self._file.as_uri()}?mode={mode}"
        try:
            with closing(
                sqlite3.connect(address, _SECONDS_TO_WAIT, isolation_level=None, uri=True)
            ) as db:
                db.row_factory = sqlite3.Row
                for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = EXTRA"):
                    db.execute(f"PRAGMA {pragma}")
                yield db
        except UnicodeEncodeError as error:
            raise InputError(
                f"Cannot archive {error.object[:80]!a}: it is not valid Unicode. Give it as UTF-8."
            ) from None
        except ValidationError:
            raise self.damaged("a record cannot be read") from None
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise self.damaged(error) from None
            raise InputError(
                f"Cannot use the archive {self.folder}: {error}. Check that the folder is "
                "writable, that its disk has room and that no other program holds it."
            ) from None


def read_encoders(db: sqlite3.Connection) -> Encoders:
    return Encoders.model_validate_json(db.execute("SELECT encoders FROM about").fetchone()[0])


def write_encoders(db: sqlite3.Connection, encoders: Encoders) -> None:
    db.execute("UPDATE about SET encoders = ?1 WHERE encoders != ?1", (encoders.model_dump_json(),))


def read_state(db: sqlite3.Connection) -> str:
    return str(db.execute("SELECT state FROM about").fetchone()[0])
