"""Adding posts, a batch to a transaction."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC

from verimodal.archive.database import Database, read_encoders, write_encoders
from verimodal.archive.entries import Added, Judgement
from verimodal.archive.indexing import Indexer
from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import progress
from verimodal.data import images
from verimodal.features.extractor import Extractor
from verimodal.features.pixels import open_for_encoding
from verimodal.matching.texts import claim_of

_BATCH_POSTS = 256
_BATCH_PICTURES = 32
_BATCH_BYTES = 2**27


@dataclass
class _Draft:
    post: Post
    claim: str
    pictures: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def is_usable(self) -> bool:
        return not self.post.error and bool(self.pictures or self.post.text.strip())


@dataclass
class _Batch:
    drafts: list[_Draft] = field(default_factory=list)
    pictures: dict[str, ImageRef] = field(default_factory=dict)
    """As bytes, read once, so that a file that changes meanwhile cannot part from its digest."""

    @property
    def is_full(self) -> bool:
        size = sum(len(images.read_bytes(ref)) for ref in self.pictures.values())
        many = len(self.drafts) >= _BATCH_POSTS or len(self.pictures) >= _BATCH_PICTURES
        return many or size >= _BATCH_BYTES


def add_posts(
    database: Database,
    extractor: Extractor,
    posts: Iterable[Post],
    label: Judgement | None,
    note: str | None,
) -> Added:
    outcome = Added()
    with progress("Archiving", None) as advance:
        for batch in _batches(posts):
            while not _try_batch(database, extractor, batch, label, note, outcome):
                continue
            advance(len(batch.drafts))
    return outcome


def _batches(posts: Iterable[Post]) -> Iterator[_Batch]:
    batch, decodable = _Batch(), set()
    for post in posts:
        draft = _Draft(post, "" if post.error else claim_of(post.text))
        for ref in () if post.error else post.images:
            try:
                whole = ImageRef(ref.name, images.read_bytes(ref))
                if (digest := images.digest(whole)) not in decodable:
                    open_for_encoding(whole)
                    decodable.add(digest)
            except PictureError as error:
                draft.problems.append(str(error))
            else:
                batch.pictures[digest] = whole
                draft.pictures.append(digest)
        batch.drafts.append(draft)
        if batch.is_full:
            yield batch
            batch = _Batch()
    if batch.drafts:
        yield batch


def _try_batch(
    database: Database,
    extractor: Extractor,
    batch: _Batch,
    label: Judgement | None,
    note: str | None,
    outcome: Added,
) -> bool:
    """Encode what is new, then write. False if another writer's work calls for a new try."""
    with database.reading() as db:
        encoders, (pictures, claims) = read_encoders(db), _missing(db, batch)
    indexer = Indexer(extractor, encoders)
    indexer.encode_pictures([batch.pictures[digest] for digest in pictures])
    indexer.encode_claims(claims)

    with database.writing() as db:
        new_pictures, new_claims = _missing(db, batch)
        removed_meanwhile = not {*new_pictures} <= {*pictures} or not {*new_claims} <= {*claims}
        if removed_meanwhile or read_encoders(db) not in (encoders, indexer.encoders):
            return False
        write_encoders(db, indexer.encoders)
        contents = [(digest, batch.pictures[digest].content) for digest in new_pictures]
        db.executemany("INSERT INTO pictures VALUES (?, ?)", contents)
        indexer.store_views(db, new_pictures)
        insert = "INSERT INTO claims (text) VALUES (?)"
        numbers = {text: db.execute(insert, (text,)).lastrowid or 0 for text in new_claims}
        indexer.store_claims(db, numbers)
        for draft in batch.drafts:
            post = draft.post
            outcome.warnings += [
                f"Post {post.id}: {one}" for one in (*post.warnings, *draft.problems)
            ]
            if draft.is_usable:
                outcome.ids.append(_write_post(db, draft, label or post.label, note, outcome))
            else:
                why = post.error or "It has no text and no readable picture."
                outcome.warnings.append(f"Post {post.id} was skipped. {why}")
                outcome.ids.append(None)
                outcome.skipped += 1
    return True


def _missing(db: sqlite3.Connection, batch: _Batch) -> tuple[list[str], list[str]]:
    """The batch's pictures and claims that the archive lacks."""
    claims = dict.fromkeys(draft.claim for draft in batch.drafts if draft.claim)
    picture, claim = (
        "SELECT 1 FROM pictures WHERE digest = ?",
        "SELECT 1 FROM claims WHERE text = ?",
    )
    return (
        [digest for digest in batch.pictures if not db.execute(picture, (digest,)).fetchone()],
        [text for text in claims if not db.execute(claim, (text,)).fetchone()],
    )


def _write_post(
    db: sqlite3.Connection, draft: _Draft, label: Judgement | None, note: str | None, outcome: Added
) -> str:
    post, date = draft.post, None
    if post.date:
        moment = post.date.replace(tzinfo=post.date.tzinfo or UTC).astimezone(UTC)
        date = moment.isoformat(timespec="microseconds")
    content = json.dumps([post.text, draft.pictures, date, post.source])
    content_hash = hashlib.sha256(content.encode()).hexdigest()

    # Two tables both have a row 1. The later post's id gets a suffix that follows from its content.
    names = post.id, f"{post.id}~{content_hash[:8]}", f"{post.id}~{content_hash}"
    holders = db.execute("SELECT * FROM posts WHERE id IN (?, ?, ?)", names).fetchall()
    if known := next((row for row in holders if row["content_hash"] == content_hash), None):
        decision = label or known["label"], note or known["note"]
        if decision == (known["label"], known["note"]):
            outcome.unchanged += 1
        else:
            db.execute(
                "UPDATE posts SET label = ?, note = ? WHERE id = ?", (*decision, known["id"])
            )
            outcome.updated += 1
        return str(known["id"])

    name = next(name for name in names if name not in {row["id"] for row in holders})
    number = db.execute(
        "INSERT INTO posts (id, content_hash, label, date, source, event, note, text, claim) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT number FROM claims WHERE text = ?))",
        (name, content_hash, label, date, post.source, post.event, note, post.text, draft.claim),
    ).lastrowid
    pictures = [(number, position, digest) for position, digest in enumerate(draft.pictures)]
    db.executemany("INSERT INTO post_pictures VALUES (?, ?, ?)", pictures)
    outcome.added += 1
    return name
