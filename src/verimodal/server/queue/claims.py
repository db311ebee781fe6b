"""Deciding and correcting claims, and keeping the archive in step with the decisions.

The queue and the archive are two stores. A change is first written to the queue with the mark
`archive_is_behind`, which is cleared once the archive has it, so a kill between the two is made
good at the next start.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from verimodal.archive.store import Archive
from verimodal.core.errors import VerimodalError
from verimodal.core.post import Post
from verimodal.server.errors import ConflictError
from verimodal.server.queue.database import Database
from verimodal.server.queue.files import PostFiles
from verimodal.server.queue.ranking import CLAIMS, claim_row, find_claim
from verimodal.server.queue.records import Claim, Correction, Decision
from verimodal.server.queue.scoring import Scoring


class Claims:
    def __init__(
        self, database: Database, files: PostFiles, scoring: Scoring, archive: Archive
    ) -> None:
        self._database, self._files = database, files
        self._scoring, self._archive = scoring, archive
        self._lock = threading.Lock()

    def post(self, claim_id: str) -> Post:
        """As it was queued, or last corrected."""
        return self._files.load(claim_row(self._database, claim_id, "posts.post")["post"])

    def decide(self, claim_id: str, decision: Decision | None) -> Claim:
        """None reopens the claim. If the archive cannot follow, the earlier decision stands."""
        with self._lock:
            before = find_claim(self._database, claim_id)
            if decision and decision.label != "unclear" and before.error:
                raise ConflictError(f"This post can only be marked unclear. {before.error}")
            self._write(claim_id, decision, datetime.now(UTC) if decision else None)
            try:
                self._update_archive(claim_id)
            except Exception:
                self._write(claim_id, before.decision, before.decided_at)
                with suppress(VerimodalError, OSError):  # The mark stays, for the next start.
                    self._update_archive(claim_id)
                raise
            return find_claim(self._database, claim_id)

    def correct(self, claim_id: str, correction: Correction) -> None:
        """Replace the text and the crops, and have the post scored again."""
        with self._lock:
            with self._scoring.held(), self._database.transaction() as connection:
                post = self.post(claim_id)
                images = tuple(
                    replace(ref, crop=correction.crops.get(index, ref.crop))
                    for index, ref in enumerate(post.images)
                )
                post = replace(post, text=correction.text, images=images, error=None)
                connection.execute(
                    "UPDATE posts SET post = ?, text = ?, scored = 0, turn = 0 "
                    "WHERE number = (SELECT post FROM claims WHERE id = ?)",
                    (self._files.dump(post), post.text, claim_id),
                )
                connection.execute(
                    "UPDATE claims SET archive_is_behind = 1 WHERE id = ? AND label IS NOT NULL",
                    (claim_id,),
                )
            self._scoring.wake()
            self.catch_up()

    def catch_up(self) -> None:
        for row in self._database.rows("SELECT id FROM claims WHERE archive_is_behind"):
            self._update_archive(row["id"])

    def labelled(self) -> Iterator[tuple[Post, str]]:
        """The posts judged fake or real, each with its note."""
        for row in self._database.rows(
            f"SELECT id, label, note FROM {CLAIMS} "
            "WHERE label IN ('fake', 'real') AND error IS NULL ORDER BY number"
        ):
            yield replace(self._as_judged(row["id"]), label=row["label"]), row["note"]

    def _write(self, claim_id: str, decision: Decision | None, moment: datetime | None) -> None:
        label, note = (decision.label, decision.note) if decision else (None, "")
        self._database.rows(
            "UPDATE claims SET label = ?, note = ?, decided_at = ?, archive_is_behind = 1 "
            "WHERE id = ?",
            *(label, note, moment and moment.isoformat(), claim_id),
        )

    def _update_archive(self, claim_id: str) -> None:
        decision = find_claim(self._database, claim_id).decision
        post = self._as_judged(claim_id)
        self._archive.remove([claim_id])
        if decision:
            self._archive.add([post], label=decision.label, note=decision.note or None)
        self._database.rows("UPDATE claims SET archive_is_behind = 0 WHERE id = ?", claim_id)

    def _as_judged(self, claim_id: str) -> Post:
        """With the words read from a screenshot, and without unreadable pictures."""
        row = claim_row(self._database, claim_id, "posts.post, text, readable")
        post = self._files.load(row["post"])
        images = tuple(post.images[index] for index in json.loads(row["readable"]))
        return replace(post, id=claim_id, text=row["text"], images=images)
