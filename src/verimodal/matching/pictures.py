"""The distinct pictures of some posts, each with the views under which it is looked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import progress
from verimodal.features.extractor import Extractor
from verimodal.features.specs import PictureFeature
from verimodal.matching.layouts import glance_at


@dataclass(frozen=True)
class View:
    """A whole picture, or the photograph inside a screenshot, whose frame misleads an encoder."""

    ref: ImageRef
    digest: str
    vector: NDArray[np.float32]


@dataclass(frozen=True)
class Pictures:
    views: dict[str, list[View]]
    """By the picture's digest, in its order. The whole picture comes first."""
    of_posts: list[dict[int, str]]
    """For each post, the digest of each readable picture, by its index in `Post.images`."""


def collect_pictures(
    posts: Sequence[Post], extractor: Extractor, feature: PictureFeature, *, announce: bool = True
) -> Pictures:
    """Encode each distinct picture once. Unreadable ones are left out, for callers to report."""
    refs = dict.fromkeys(ref for post in posts for ref in post.images)
    digest_of: dict[ImageRef, str] = {}
    parts: dict[str, tuple[ImageRef, ...]] = {}
    if refs:
        with progress("Reading pictures", len(refs)) as advance:
            for ref, key, layout in glance_at(refs, extractor):
                digest_of[ref], box = key, layout.photograph if layout else None
                parts.setdefault(key, (ref, replace(ref, crop=box)) if box else (ref,))
                advance(1)

    views: dict[str, list[View]] = {}
    if carriers := [Post(key, images=parts[key]) for key in sorted(parts)]:
        encoded = extractor.encode(carriers, {"instance": feature}, announce=announce)
        for row, carrier in enumerate(carriers):
            if not encoded.problems(row):
                digests, vectors = encoded.picture_digests(row), encoded.pictures("instance", row)
                views[carrier.id] = list(map(View, carrier.images, digests, vectors))
    of_posts = [
        {i: digest_of[ref] for i, ref in enumerate(post.images) if digest_of.get(ref) in views}
        for post in posts
    ]
    return Pictures(views, of_posts)
