"""What holds for posts from every source: limits, labels, and the filter on pictures."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from verimodal.core import limits
from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.data.options import Needs, ReadOptions


def screened(
    posts: Iterable[Post], name: str, options: ReadOptions, needs: Needs
) -> Iterator[Post]:
    kept = left_out = 0
    for post in posts:
        if options.pictures_only and not _has_picture(post):
            left_out += 1
            continue
        if needs.labels == "required" and post.label is None:
            raise InputError(
                f"Post {post.id} of {name} has no label, and this job needs every post labelled "
                "fake or real."
            )
        kept += 1
        yield within_limits(post)
    if left_out and not kept:
        raise InputError(f"No post in {name} has a picture. Leave out --pictures-only.")
    if not kept:
        raise InputError(f"There are no posts in {name}.")
    if left_out:
        log.info("Left out %s posts without a picture; %s remain.", f"{left_out:,}", f"{kept:,}")


def _has_picture(post: Post) -> bool:
    contents = (ref.content for ref in post.images)
    return any(isinstance(one, bytes) or os.path.isfile(one) for one in contents)  # noqa: PTH113


def within_limits(post: Post) -> Post:
    """A post over a limit is emptied, so that no later stage spends time or memory on it."""
    if len(post.text) > limits.MAX_TEXT_CHARACTERS:
        error = (
            f"The text of post {post.id} has {len(post.text):,} characters, over the limit of "
            f"{limits.MAX_TEXT_CHARACTERS:,}. Shorten it."
        )
    elif (count := len(post.images) + len(post.urls)) > limits.MAX_PICTURES_PER_POST:
        error = (
            f"Post {post.id} has {count:,} pictures, over the limit of "
            f"{limits.MAX_PICTURES_PER_POST}. Split it into several posts."
        )
    else:
        return post
    return replace(post, text="", images=(), urls=(), error=error)
