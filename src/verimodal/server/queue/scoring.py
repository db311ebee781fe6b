"""Scoring queued posts in the background, a few at a time, and sorting them into claims."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from verimodal.core.errors import EncoderError
from verimodal.core.post import Post
from verimodal.core.result import Result
from verimodal.matching.texts import claim_of
from verimodal.server.notices import server_log
from verimodal.server.queue.database import Database
from verimodal.server.queue.files import PostFiles
from verimodal.server.queue.folding import Folding

_POSTS_AT_A_TIME = 6
_SECONDS_BEFORE_RETRY = 10


class Scoring:
    def __init__(
        self,
        database: Database,
        files: PostFiles,
        folding: Folding,
        score: Callable[[Sequence[Post]], list[Result]],
        give_way: Callable[[], None],
    ) -> None:
        """`give_way` is called before each step, and returns when single checks have had a turn."""
        self._database, self._files, self._folding = database, files, folding
        self._score, self._give_way = score, give_way
        self.paused: str | None = None
        self._step_lock, self._turnstile = threading.Lock(), threading.Lock()
        self._wanted = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, name="jobs", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._wanted.set()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep scoring between two steps, so that posts can be changed or removed."""
        # Locks are not fair: without the turnstile, the next step would always get in first.
        with self._turnstile:
            self._step_lock.acquire()
        try:
            yield
        finally:
            self._step_lock.release()

    def close(self) -> None:
        self._closed = True
        self.wake()
        self._thread.join()

    def _serve(self) -> None:
        while not self._closed:
            self._give_way()
            try:
                with self.held():
                    worked = self._step()
                self.paused = None
            except (EncoderError, OSError) as error:  # No network or no disk: not the posts' fault.
                worked, self.paused = False, str(error)
            if not worked:
                self._wanted.wait(_SECONDS_BEFORE_RETRY if self.paused else None)
                self._wanted.clear()

    def _step(self) -> bool:
        rows = self._database.rows(
            "SELECT number, post FROM posts WHERE NOT scored ORDER BY turn LIMIT ?",
            _POSTS_AT_A_TIME,
        )
        if not rows:
            return False
        posts = [self._files.load(row["post"]) for row in rows]
        outcomes = self._outcomes(posts)
        with self._database.transaction() as connection:
            for row, post, (result, folds) in zip(rows, posts, outcomes, strict=True):
                self._record(connection, row["number"], post, result, folds)
        return True

    def _outcomes(self, posts: list[Post]) -> list[tuple[Result, dict[int, str]]]:
        try:
            return list(zip(self._score(posts), self._folding.folds(posts), strict=True))
        except (EncoderError, OSError):
            raise
        except Exception:  # One post must not stop the queue, now and after every restart.
            if len(posts) > 1:
                return [self._outcomes([post])[0] for post in posts]
            server_log.exception("A queued post could not be scored.")
            error = "Scoring failed, through a fault in verimodal. The server's log has more."
            return [(Result(id=posts[0].id, error=error), {})]

    def _record(
        self,
        connection: sqlite3.Connection,
        number: int,
        post: Post,
        result: Result,
        folds: dict[int, str],
    ) -> None:
        read = "\n".join(one.text for one in result.screenshots or [] if one.text)
        text = read or post.text
        # Without words the picture is the claim, and an edited copy may be a different one.
        pictures = folds.values() if text.strip() else map(self._files.file_name, post.images)
        words = " ".join((claim_of(text) or text).casefold().split())
        identity = json.dumps([sorted(pictures), words, result.error and number])
        # A post that is scored again stays with its claim, and so with its decision.
        [claim] = connection.execute(
            "UPDATE posts SET scored = 1, claim = coalesce(claim, ?), p_fake = ?, verdict = ?, "
            "seen_before = ?, readable = ?, error = ?, text = ?, result = ? WHERE number = ? "
            "RETURNING claim",
            (
                f"desk-{hashlib.sha256(identity.encode()).hexdigest()[:14]}",
                *(result.p_fake, result.verdict, bool(result.matches), json.dumps([*folds])),
                *(result.error, text, result.model_dump_json(), number),
            ),
        ).fetchone()
        connection.execute(
            "INSERT OR IGNORE INTO claims (id, fold, post) VALUES (?, ?, ?)",
            (claim, next(iter(folds.values()), claim), number),
        )
