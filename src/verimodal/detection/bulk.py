"""Scoring any number of posts into a file: in order, in bounded memory, and resumable."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log, progress
from verimodal.core.result import Result
from verimodal.data.result_files import ResultFile
from verimodal.detection.bundle import Arrays
from verimodal.detection.detector import POSTS_PER_BATCH, Detector, in_batches
from verimodal.detection.manifest import Manifest
from verimodal.features.extractor import Extractor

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
    with progress("Scoring posts", None) as advance:
        for results in _scored(detector, islice(posts, file.done, None), evidence, archive):
            file.append(results)
            advance(len(results))
    return file.finish()


def _scored(
    detector: Detector, posts: Iterable[Post], evidence: bool, archive: "Archive | None"
) -> Iterator[list[Result]]:
    extractor = detector.extractor
    if extractor.cluster is None:
        size = _POSTS_PER_BATCH_WITH_EVIDENCE if evidence else POSTS_PER_BATCH
        return map(
            partial(detector.score, evidence=evidence, archive=archive), in_batches(posts, size)
        )
    if archive is not None:
        raise InputError("An archive is searched on one machine. Leave out --ray or --archive.")
    like_ours = partial(Extractor, extractor.device, extractor.precision, extractor.cache)
    return extractor.cluster.map(
        partial(_start_worker, detector.pack(), like_ours, evidence), posts
    )


def _start_worker(
    packed: tuple[Manifest, dict[str, Arrays]], extractor: Callable[[], Extractor], evidence: bool
) -> Callable[[list[Post]], list[Result]]:
    return partial(Detector.unpack(*packed, extractor()).score, evidence=evidence)
