"""Everything that a running server holds: the detector, the archive and the queue."""

import asyncio
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from verimodal.archive.store import Archive
from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.result import Result, Screenshot
from verimodal.detection.detector import Detector
from verimodal.detection.inspection import Inspection
from verimodal.server.metrics import Metrics
from verimodal.server.notices import diverted_notices
from verimodal.server.queue.claims import Claims
from verimodal.server.queue.database import Database
from verimodal.server.queue.files import PostFiles
from verimodal.server.queue.folding import Folding
from verimodal.server.queue.jobs import Jobs
from verimodal.server.queue.scoring import Scoring
from verimodal.server.scheduler import Scheduler

# Jobs wait for single checks, but not for ever: a steady stream of checks must not stop them.
_LONGEST_WAIT_OF_A_JOB = 5.0
_DECODED_AT_ONCE = 2


@dataclass(eq=False)
class Desk:
    detector: Detector
    archive: Archive
    scheduler: Scheduler
    metrics: Metrics
    database: Database
    files: PostFiles
    jobs: Jobs
    claims: Claims
    decoding: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_DECODED_AT_ONCE))
    """Held to decode a picture outside the scheduler. One picture can take a gigabyte."""

    def check(self, posts: Sequence[Post]) -> list[Result]:
        return self.detector.score(posts, evidence=True, archive=self.archive)

    def inspect(self, post: Post, claim_id: str | None = None) -> Inspection:
        """For a page: a decided claim is not its own match, and a user's crop is drawn."""
        inspection = self.detector.inspect(post, archive=self.archive)
        result = inspection.result
        result.matches = [match for match in result.matches or [] if match.id != claim_id]
        result.screenshots = (result.screenshots or []) + [
            Screenshot(picture=index, crop=ref.crop, text=None)
            for index, ref in enumerate(post.images)
            if ref.crop not in (None, (0, 0, 1, 1))
        ]
        return inspection


@contextmanager
def open_desk(detector: Detector, archive: Archive) -> Iterator[Desk]:
    """The queue lives in the archive's folder, since its decisions belong to that archive."""
    folder = archive.folder / "desk"
    folder.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        stack.enter_context(_sole_use(folder))
        stack.enter_context(diverted_notices())
        database = stack.enter_context(closing(Database(folder / "queue.sqlite")))
        feature = archive.settings.picture_feature
        identity = detector.manifest.model_dump_json() + feature.model_dump_json()
        database.use_detector(hashlib.sha256(identity.encode()).hexdigest())

        metrics, files = Metrics(), PostFiles(folder / "pictures")
        scheduler = stack.enter_context(closing(Scheduler(metrics.batch_size.observe)))
        scoring = Scoring(
            database,
            files,
            Folding(database, files, detector.extractor, feature),
            score=lambda posts: detector.score(posts, archive=archive),
            give_way=lambda: scheduler.give_way(_LONGEST_WAIT_OF_A_JOB),
        )
        stack.callback(scoring.close)
        jobs, claims = Jobs(database, files, scoring), Claims(database, files, scoring, archive)
        claims.catch_up()
        metrics.waiting_checks.set_function(lambda: scheduler.waiting)
        metrics.unscored_posts.set_function(jobs.unscored)
        yield Desk(detector, archive, scheduler, metrics, database, files, jobs, claims)


@contextmanager
def _sole_use(folder: Path) -> Iterator[None]:
    try:
        held = FileLock(folder / "server.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another verimodal serve is using {folder.parent}. Use that one, or another --archive."
        ) from None
    with held:
        yield
