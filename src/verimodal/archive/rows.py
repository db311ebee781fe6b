"""Reading and deleting posts and pictures within a transaction."""

import hashlib
import sqlite3
from collections.abc import Iterable

from verimodal.archive import index
from verimodal.archive.entries import Entry
from verimodal.core.post import ImageRef


def read_entries(db: sqlite3.Connection, clause: str, *values: object) -> list[Entry]:
    """The posts that an SQL clause selects."""
    pictures = "SELECT picture FROM post_pictures WHERE post = ? ORDER BY position"
    return [
        Entry(**row, pictures=[one[0] for one in db.execute(pictures, (row["number"],))])
        for row in db.execute(f"SELECT * FROM posts {clause}", values).fetchall()
    ]


def read_picture(db: sqlite3.Connection, digest: str) -> ImageRef | None:
    row = db.execute("SELECT content FROM pictures WHERE digest = ?", (digest,)).fetchone()
    if row and hashlib.sha256(row[0]).hexdigest() != digest:
        raise sqlite3.DatabaseError(f"the picture {digest} has changed")
    return ImageRef(f"{digest} of the archive", row[0]) if row else None


def delete_posts(db: sqlite3.Connection, ids: Iterable[str]) -> int:
    """Delete the posts, and the pictures and claims that no other post has."""
    entries, claims = [], set()
    views: list[sqlite3.Row] = []
    for one in ids:
        entries += read_entries(db, "WHERE id = ?", one)
        claims |= {row[0] for row in db.execute("SELECT claim FROM posts WHERE id = ?", (one,))}
        db.execute("DELETE FROM posts WHERE id = ?", (one,))
    for digest in {digest for entry in entries for digest in entry.pictures}:
        if not db.execute("SELECT 1 FROM post_pictures WHERE picture = ?", (digest,)).fetchone():
            views += db.execute("SELECT number FROM views WHERE picture = ?", (digest,))
            db.execute("DELETE FROM pictures WHERE digest = ?", (digest,))
    unused = (
        "DELETE FROM claims WHERE number = ?1 AND NOT EXISTS (SELECT 1 FROM posts WHERE claim = ?1)"
    )
    index.discard(db, "claims", [one for one in claims if db.execute(unused, (one,)).rowcount])
    index.discard(db, "views", [view[0] for view in views])
    return len(entries)
