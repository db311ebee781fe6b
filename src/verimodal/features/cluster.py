"""Sharing work on posts among the machines of a Ray cluster."""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

from verimodal.core.errors import InputError, MissingExtraError, PictureError, VerimodalError
from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import log
from verimodal.data.images import read_bytes

_T = TypeVar("_T")
POSTS_PER_TASK = 32
# Ray holds one round's posts, without their pictures, and starts its workers anew for each round.
_TASKS_PER_ROUND = 2048
_MOST_CORES_PER_WORKER = 4


@dataclass(frozen=True)
class Cluster:
    workers: int
    resources: dict[str, Any]
    """What one worker takes."""

    def map(
        self, start: Callable[[], Callable[[list[Post]], _T]], posts: Iterable[Post]
    ) -> Iterator[_T]:
        """Give each batch's outcome, in order. Each worker calls `start` once for its function.

        Ray gives a dead worker's batches to its successor.
        """
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        remaining = map(_with_absolute_paths, posts)
        tasks = iter(lambda: list(islice(remaining, POSTS_PER_TASK)), [])
        while rows := [{"posts": pickle.dumps(one)} for one in islice(tasks, _TASKS_PER_ROUND)]:
            outcomes: Any = (
                ray.data.from_items(rows, override_num_blocks=len(rows))
                # Pictures are read on this machine, so workers need no shared disk.
                .map(_attach_pictures, num_cpus=0, concurrency=2, scheduling_strategy=here)
                .map(
                    _Worker,
                    fn_constructor_args=(start,),
                    compute=ray.data.ActorPoolStrategy(size=min(self.workers, len(rows))),
                    **self.resources,
                )
            )
            for block in outcomes.iter_batches(batch_size=None, batch_format="pyarrow"):
                for outcome in map(pickle.loads, block["outcome"].to_pylist()):
                    if isinstance(outcome, VerimodalError):
                        raise outcome
                    yield outcome


@contextmanager
def connect(address: str, device: str) -> Iterator[Cluster]:
    """Join the cluster at `address`, or start one on loopback for the address `local`."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Ray's switch for loopback only
    try:
        import ray.data
    except ImportError as error:
        raise MissingExtraError("--ray", "ray") from error
    try:
        # Even with the dashboard and usage reports off, that process asks cloud metadata services.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise InputError(
            f"Cannot join Ray at '{address}': {error} Run this on a machine of the cluster, or "
            "give --ray alone for a local one."
        ) from None
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        cluster = _plan([node["Resources"] for node in ray.nodes() if node["Alive"]], device)
        log.info("Sharing the work among %d Ray workers.", cluster.workers)
        yield cluster
    finally:
        ray.shutdown()


def _plan(nodes: list[dict[str, float]], device: str) -> Cluster:
    """One worker a GPU; or a few cores each, since each holds a copy of the encoders."""
    kind = "GPU" if device == "cuda" else "CPU"
    counts = [int(node[kind]) for node in nodes if node.get(kind, 0) >= 1]
    if not counts:
        raise InputError(f"The Ray cluster has no {kind}. Add a worker, or change --device.")
    each = 1 if kind == "GPU" else max(1, min(_MOST_CORES_PER_WORKER, min(counts) // 2))
    return Cluster(sum(count // each for count in counts), {f"num_{kind.lower()}s": each})


class _Worker:
    def __init__(self, start: Callable[[], Callable[[list[Post]], object]]) -> None:
        self._work = start()

    def __call__(self, row: dict[str, Any]) -> dict[str, bytes]:
        try:
            outcome = self._work(pickle.loads(row["posts"]))
        except VerimodalError as error:
            outcome = VerimodalError(f"On a Ray worker: {error}")
        return {"outcome": pickle.dumps(outcome)}


def _with_absolute_paths(post: Post) -> Post:
    """Ray's processes have working folders of their own."""
    images = (
        replace(ref, content=ref.content.absolute()) if isinstance(ref.content, Path) else ref
        for ref in post.images
    )
    return replace(post, images=tuple(images))


def _attach_pictures(row: dict[str, Any]) -> dict[str, bytes]:
    def attached(ref: ImageRef) -> ImageRef:
        with suppress(PictureError):  # The worker fails on the path too, and says why.
            return replace(ref, content=read_bytes(ref))
        return ref

    posts = pickle.loads(row["posts"])
    whole = [replace(post, images=tuple(map(attached, post.images))) for post in posts]
    return {"posts": pickle.dumps(whole)}
