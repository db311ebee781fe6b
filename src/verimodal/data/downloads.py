"""Giving posts the pictures that their URLs name, through the cache."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from verimodal.core import limits
from verimodal.core.errors import InputError, PictureError
from verimodal.core.files import replacing
from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import log, progress
from verimodal.core.storage import CacheError, use_item
from verimodal.data.fetching import FetchError, fetch
from verimodal.data.images import open_picture
from verimodal.data.spreadsheets import csv_bytes

_CONNECTIONS = 16
_POSTS_AHEAD = 128
_FAILURES_TO_GIVE_UP = 100
_URL_SHOWN = 200


def with_downloads(posts: Iterable[Post], name: str, allow_private: bool) -> Iterator[Post]:
    """The same posts in the same order. A failure affects its own post alone."""
    downloads = _Downloads(name, allow_private)
    waiting: deque[tuple[Post, list[Future[ImageRef | str]]]] = deque()
    try:
        with progress("Reading and downloading", None) as advance:
            for post in posts:
                waiting.append((post, downloads.start(post)))
                if len(waiting) > _POSTS_AHEAD:
                    yield downloads.finish(*waiting.popleft())
                    advance(1)
            while waiting:
                yield downloads.finish(*waiting.popleft())
    finally:
        downloads.close()


class _Downloads:
    def __init__(self, name: str, allow_private: bool) -> None:
        self._name, self._allow_private = name, allow_private
        self._folder = use_item("downloads", _hash("pictures"), "pictures downloaded from URLs")
        self._pool = ThreadPoolExecutor(_CONNECTIONS)
        self._running: dict[str, Future[ImageRef | str]] = {}
        self._failures: list[tuple[str, str, str]] = []
        self._successes = 0

    def start(self, post: Post) -> list[Future[ImageRef | str]]:
        if len(post.images) + len(post.urls) > limits.MAX_PICTURES_PER_POST:
            return []
        for url in post.urls:
            if url not in self._running:
                self._running[url] = self._pool.submit(self._download, url)
        return [self._running[url] for url in post.urls]

    def finish(self, post: Post, futures: list[Future[ImageRef | str]]) -> Post:
        if not futures:
            return post
        images, problems = list(post.images), []
        for url, future in zip(post.urls, futures, strict=True):
            if isinstance(found := future.result(), ImageRef):
                images.append(found)
                self._successes += 1
                self._running.pop(url, None)
            else:
                problems.append(f"The picture {url[:_URL_SHOWN]} was not downloaded: {found}.")
                self._failures.append((post.id, url, found))
        if len(self._failures) >= _FAILURES_TO_GIVE_UP and not self._successes:
            raise InputError(
                f"None of the first {len(self._failures)} pictures of {self._name} could be "
                f"downloaded. {problems[0]} To use the text alone, leave out --download-images."
            )
        error = problems[0] if problems and not images and not post.text else post.error
        warnings = (*post.warnings, *problems)
        return replace(post, images=tuple(images), urls=(), warnings=warnings, error=error)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        listing = self._folder / f"failures-{_hash(self._name)[:8]}.csv"
        if not self._failures:
            listing.unlink(missing_ok=True)
            return
        _store(listing, csv_bytes([("id", "url", "cause"), *self._failures], first=True))
        log.warning(
            "%s of %s pictures were not downloaded, the first because %s. They are listed in %s.",
            f"{len(self._failures):,}",
            f"{len(self._failures) + self._successes:,}",
            self._failures[0][2],
            listing,
        )

    def _download(self, url: str) -> ImageRef | str:
        """The picture, or why there is none."""
        file = self._folder / _hash(url)
        if not file.is_file():
            try:
                whole = url if "://" in url or url.startswith("data:") else f"https://{url}"
                content = fetch(whole, allow_private=self._allow_private)
                open_picture(ImageRef("", content), at_least=1)
            except FetchError as error:
                return str(error)
            except PictureError:
                return "what came is not a readable picture"
            _store(file, content)
        return ImageRef(url[:_URL_SHOWN], file)


def _store(file: Path, content: bytes) -> None:
    try:
        with replacing(file) as partial:
            partial.write_bytes(content)
    except OSError as error:
        raise CacheError(error.strerror) from None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
