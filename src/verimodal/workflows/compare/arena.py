"""The posts and splits that all the models of a comparison share."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.data import images
from verimodal.data.splits import Rows, Split
from verimodal.evaluation import splitting
from verimodal.evaluation.groups import fake_labels
from verimodal.matching.links import Links
from verimodal.matching.matcher import Matcher
from verimodal.workflows.compare.options import CompareOptions

_GREY_MODES = ("1", "L", "LA", "I", "I;16", "F")


@dataclass(frozen=True)
class Arena:
    posts: Sequence[Post]
    """Each has an id of its own."""
    links: Links
    splits: Sequence[Split]
    notes: Sequence[str]

    @classmethod
    def of(
        cls, posts: Sequence[Post], split: str, options: CompareOptions, matcher: Matcher
    ) -> "Arena":
        splitting.check_splittable(posts, split, options.folds)
        posts, links, seed = _with_distinct_ids(posts), matcher.link(posts), options.split_seed
        if options.folds:
            splits = splitting.cross_validation(posts, links, options.folds, seed)
            notes = [f"Pooled over {len(splits)} grouped folds, with split seed {seed}."]
        else:
            splits = [splitting.choose_split(posts, links, split, seed)]
            notes = [f"The split is {splits[0].kind}, with split seed {seed}."]
        notes += dict.fromkeys(note for one in splits for note in one.notes)
        if most := options.posts_per_picture:
            splits = [_capped(one, posts, links, most, seed) for one in splits]
            notes.append(f"Training and validation take at most {most} posts of a picture.")
        return cls(posts, links, splits, notes)

    @cached_property
    def tested(self) -> Rows:
        """Without the posts that have neither text nor a picture, which no model could score."""
        rows = np.concatenate([split.test for split in self.splits])
        return rows[
            [bool(self.posts[row].text.strip() or self.links.pictures[row]) for row in rows]
        ]

    @property
    def empty_test_posts(self) -> int:
        return sum(len(split.test) for split in self.splits) - len(self.tested)

    @cached_property
    def used(self) -> Rows:
        parts = [rows for one in self.splits for rows in (one.train, one.validation, one.test)]
        return np.unique(np.concatenate(parts))

    def fake_share(self, split: Split) -> float:
        return float(fake_labels([self.posts[row] for row in split.train]).mean())

    @cached_property
    def digest(self) -> str:
        """Of all that a model may learn from."""
        hashed, digest_of = hashlib.sha256(), cache(_picture_digest)
        for post, pictures, text in zip(
            self.posts, self.links.pictures, self.links.texts.tolist(), strict=True
        ):
            files = list(map(digest_of, post.images))
            facts = [post.text, files, post.label, post.event, post.date, post.source]
            hashed.update(json.dumps([facts, pictures, text], default=str).encode())
        return hashed.hexdigest()


def with_both_parts(posts: Sequence[Post]) -> list[Post]:
    readable = cache(lambda ref: _stored_as(ref) is not None)
    return [post for post in posts if post.text.strip() and any(map(readable, post.images))]


def one_picture_each(posts: Sequence[Post]) -> list[Post]:
    """A post for each picture of a post with text, but for GIFs and black-and-white pictures."""
    stored_as = cache(_stored_as)
    return [
        replace(post, images=(ref,))
        for post in posts
        if post.text.strip()
        for ref in post.images
        if (kind := stored_as(ref)) and kind[0] != "GIF" and kind[1] not in _GREY_MODES
    ]


def _stored_as(ref: ImageRef) -> tuple[str | None, str] | None:
    with suppress(PictureError):
        picture = images.open_raw(ref)
        return picture.format, picture.mode
    return None


def _picture_digest(ref: ImageRef) -> str:
    with suppress(PictureError):
        return images.digest(ref)
    return ""


def _with_distinct_ids(posts: Sequence[Post]) -> list[Post]:
    taken, seen = {post.id for post in posts}, Counter[str]()
    renamed = []
    for post in posts:
        seen[post.id] += 1
        name = post.id
        while seen[post.id] > 1 and (name := f"{post.id}#{seen[post.id]}") in taken:
            seen[post.id] += 1
        renamed.append(replace(post, id=name))
    return renamed


def _capped(split: Split, posts: Sequence[Post], links: Links, most: int, seed: int) -> Split:
    """Posts without a picture are counted by their text. Each label is counted by itself."""
    lots = np.random.default_rng(seed).random(len(posts))

    def kept(rows: Rows) -> Rows:
        counts, chosen = Counter[object](), []
        for row in rows[np.argsort(lots[rows])].tolist():
            text = int(links.texts[row])
            key = (posts[row].label, links.pictures[row][:1] or (text if text >= 0 else -1 - row))
            counts[key] += 1
            if counts[key] <= most:
                chosen.append(row)
        return np.sort(np.array(chosen, np.int64))

    return replace(split, train=kept(split.train), validation=kept(split.validation))
