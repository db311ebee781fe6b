"""Scoring any number of posts into a file: in order, in bounded memory, and resumable."""

import hashlib
import json
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from verimodal.core.post import Post
from verimodal.core.progress import log, progress
from verimodal.data.result_files import ResultFile
from verimodal.detection.detector import POSTS_PER_BATCH, Detector, in_batches

if TYPE_CHECKING:
    from verimodal.archive.store import Archive

_POSTS_PER_BATCH_WITH_EVIDENCE = 8


def predict_to_file(
    detector: Detector,
    posts: Iterable[Post],
    out: Path,
    *,
    input_key: str,
    evidence: bool = False,
    archive: "Archive | None" = None,
) -> tuple[int, int]:
    """Give the number of rows, and of those that failed.

    An interrupted run continues only if `input_key` and all else that shapes a row are the same.
    """
    job = [
        input_key,
        detector.manifest.model_dump_json(),
        detector.extractor.precision,
        None if archive is None else archive.state,
    ]
    key = hashlib.sha256(json.dumps(job).encode()).hexdigest()
    file = ResultFile(out, job_key=key, evidence=evidence or archive is not None)
    if file.done:
        log.info("Continuing after the %s rows of an interrupted run.", f"{file.done:,}")
    size = _POSTS_PER_BATCH_WITH_EVIDENCE if evidence else POSTS_PER_BATCH
    with progress("Scoring posts", None) as advance:
        for batch in in_batches(islice(posts, file.done, None), size):
            file.append(detector.score(batch, evidence=evidence, archive=archive))
            advance(len(batch))
    return file.finish()
