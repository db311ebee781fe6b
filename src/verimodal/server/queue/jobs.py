"""Putting posts into the queue, following their progress, and taking them out."""

import json
import threading
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.result import Result
from verimodal.server import limits
from verimodal.server.errors import BusyError, NotFoundError
from verimodal.server.notices import collected_warnings
from verimodal.server.queue.database import Database
from verimodal.server.queue.files import PostFiles
from verimodal.server.queue.records import Job, JobList, Paging
from verimodal.server.queue.scoring import Scoring

_JOBS = """
SELECT jobs.*, count(number) AS total, count(nullif(scored, 0)) AS done,
    count(CASE WHEN scored AND p_fake IS NULL THEN 1 END) AS failed
FROM jobs LEFT JOIN posts ON posts.job = jobs.id
WHERE ?1 IS NULL OR jobs.id = ?1 GROUP BY jobs.id ORDER BY created DESC LIMIT ?2 OFFSET ?3
"""
# A decided claim keeps the post that was judged. An open one moves on to a copy, if it has one.
_REMOVAL = (
    """DELETE FROM posts WHERE (job = :job OR job IS NULL) AND number NOT IN
        (SELECT post FROM claims WHERE label IS NOT NULL OR archive_is_behind)""",
    "DELETE FROM claims WHERE id NOT IN (SELECT claim FROM posts WHERE claim IS NOT NULL)",
    """UPDATE claims SET post = (SELECT min(number) FROM posts WHERE claim = claims.id)
        WHERE post NOT IN (SELECT number FROM posts)""",
    "DELETE FROM jobs WHERE id = :job",
)


class Jobs:
    def __init__(self, database: Database, files: PostFiles, scoring: Scoring) -> None:
        self._database, self._files, self._scoring = database, files, scoring
        self._files_lock = threading.Lock()

    def add(self, name: str, posts: Iterable[Post]) -> Job:
        """All of the posts or none. `posts` may store pictures in the queue as it is read."""
        if (unscored := self.unscored()) >= limits.MAX_UNSCORED_POSTS:
            raise BusyError(f"{unscored:,} posts are waiting for their scores. Try again later.")
        with self._files_lock:
            try:
                job = self._insert(name, posts)
            except Exception:
                self._delete_unused_pictures()
                raise
            if job.warnings:  # Such as that of pictures which no row names.
                self._delete_unused_pictures()
        self._scoring.wake()
        return job

    def _insert(self, name: str, posts: Iterable[Post]) -> Job:
        job = uuid.uuid4().hex[:12]
        with collected_warnings() as warnings:
            rows = list(islice(self._rows(job, posts), limits.MAX_POSTS_PER_JOB + 1))
        if len(rows) > limits.MAX_POSTS_PER_JOB:
            raise InputError(
                f"{name} has over {limits.MAX_POSTS_PER_JOB:,} posts. "
                "Send it in parts, or use: verimodal predict"
            )
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO jobs VALUES (?, ?, ?, ?)",
                (job, name, datetime.now(UTC).isoformat(), json.dumps(warnings)),
            )
            connection.executemany(
                "INSERT INTO posts (job, turn, post_id, post) VALUES (?, ?, ?, ?)", rows
            )
        return self.find(job)

    def _rows(self, job: str, posts: Iterable[Post]) -> Iterator[tuple[str, int, str, str]]:
        # Turns start anew in each job, so a small one does not wait behind a large one. Posts of
        # one picture share a turn, so that they are scored, and it is encoded, together.
        turns: dict[object, int] = {}
        for position, post in enumerate(posts):
            pictures = tuple(map(self._files.file_name, post.images))
            turn = turns.setdefault(pictures or position, position)
            yield job, turn, post.id, self._files.dump(post)

    def find(self, job: str) -> Job:
        for found in self._select(job, Paging()):
            return found
        raise NotFoundError(f"There is no job {job!r}. It may have been removed.")

    def page(self, paging: Paging) -> JobList:
        return JobList(jobs=self._select(None, paging), paused=self._scoring.paused)

    def _select(self, job: str | None, paging: Paging) -> list[Job]:
        return [
            Job.model_validate({**row, "warnings": json.loads(row["warnings"])})
            for row in self._database.rows(_JOBS, job, paging.limit, paging.offset)
        ]

    def results(self, job: str, paging: Paging) -> list[Result | None]:
        """In the order of the posts; None for one that has not been scored yet."""
        rows = self._database.rows(
            "SELECT scored, result FROM posts WHERE job = ? ORDER BY number LIMIT ? OFFSET ?",
            *(self.find(job).id, paging.limit, paging.offset),
        )
        return [Result.model_validate_json(result) if scored else None for scored, result in rows]

    def unscored(self) -> int:
        return int(self._database.rows("SELECT count(*) FROM posts WHERE NOT scored")[0][0])

    def remove(self, job: str) -> None:
        self.find(job)
        with self._files_lock, self._scoring.held():
            with self._database.transaction() as connection:
                for statement in _REMOVAL:
                    connection.execute(statement, {"job": job})
            self._delete_unused_pictures()

    def _delete_unused_pictures(self) -> None:
        """Also those of an upload that a kill cut short."""
        used = "SELECT json_extract(value, '$.file') FROM posts, json_each(post, '$.images')"
        self._database.rows(f"DELETE FROM views WHERE file NOT IN ({used})")
        self._files.delete_all_but({row[0] for row in self._database.rows(used)})
