"""One pass over some posts: find what is distinct and not yet stored, and encode that."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.data import images
from verimodal.features.cache import Store, Stored
from verimodal.features.cleaning import clean
from verimodal.features.devices import usable_cores
from verimodal.features.encoded import Contents, EncodedPosts, Reader
from verimodal.features.encoders import AnyPictureEncoder, TextEncoder
from verimodal.features.pixels import DECODED_SIDE, open_for_encoding
from verimodal.features.specs import Feature
from verimodal.features.tokens import Ids

_T = TypeVar("_T")
_E = TypeVar("_E", TextEncoder, AnyPictureEncoder)
_MOST_WORKERS = 32
_OF_COMPRESSION = ("ela", "frequencies")
"""Kinds that read traces which resizing would erase."""

Remote = Callable[[Feature, Iterable[Post]], Iterable[dict[str, Stored]]]
"""Encodes posts of one text or picture each, and gives the arrays by their ids."""


@dataclass
class Target(Generic[_E]):
    """A feature to be filled in."""

    encoder: _E
    store: Store
    wanted: int = 0
    missing: list[str] = field(default_factory=list)


def run_together(tasks: Iterable[Callable[[], _T]]) -> Iterator[_T]:
    """Run tasks on every core, taking only a few ahead, and give results as they come."""
    # Two at least, so that one decodes while another waits for the encoder.
    workers = min(max(2, usable_cores()), _MOST_WORKERS)
    pool = ThreadPoolExecutor(workers)
    running: set[Future[_T]] = set()
    try:
        for task in tasks:
            running.add(pool.submit(task))
            if len(running) >= 2 * workers:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


class Extraction:
    def __init__(
        self,
        posts: Sequence[Post],
        texts: Mapping[str, Target[TextEncoder]],
        pictures: Mapping[str, Target[AnyPictureEncoder]],
        plain_text: bool = False,
    ) -> None:
        self.posts, self.texts, self.pictures = posts, texts, pictures
        self._contents = [Contents() for _ in posts]
        self._text_of: dict[str, str] = {}
        self._picture_of: dict[str, ImageRef] = {}
        self._unreadable: dict[str, PictureError] = {}
        for name, target in texts.items():
            self._find_texts(name, target)
        self._reads_text = plain_text or bool(texts)
        if plain_text:
            for post, contents in zip(posts, self._contents, strict=True):
                contents.has_plain_text = bool(post.text.strip())
        if pictures:
            self._find_pictures()

    def cost(self) -> tuple[float, int]:
        """Roughly the multiply-adds and stored bytes of what is missing."""
        costs = [
            target.encoder.cost(self._text_of[digest])
            for target in self.texts.values()
            for digest in target.missing
        ]
        for target in self.pictures.values():
            costs += [target.encoder.cost()] * len(target.missing)
        return sum(work for work, _ in costs), sum(size for _, size in costs)

    def run_elsewhere(self, encode: Remote, advance: Callable[[int], None]) -> None:
        """Have others encode what is missing. What they cannot read is left for `run` to report."""
        targets: dict[str, Target[Any]] = {**self.texts, **self.pictures}
        for target in targets.values():
            carriers = (
                Post(digest, self._text_of[digest])
                if isinstance(target.encoder, TextEncoder)
                else Post(digest, images=(self._picture_of[digest],))
                for digest in target.missing
            )
            for arrays in encode(target.encoder.feature, carriers):
                target.store.put(arrays)
                advance(len(arrays))
            target.missing = target.store.missing(target.missing)

    def run(self, advance: Callable[[int], None]) -> EncodedPosts:
        """Each batch is stored as it ends, so an interrupted run loses only those under way."""
        for count in run_together(self._tasks()):
            advance(count)
        self._drop_unreadable()
        readers: dict[str, Reader] = {
            **{name: partial(self._read_text, one) for name, one in self.texts.items()},
            **{name: partial(self._read_picture, one) for name, one in self.pictures.items()},
        }
        return EncodedPosts(self.posts, self._contents, readers, self._reads_text)

    def _find_texts(self, name: str, target: Target[TextEncoder]) -> None:
        found = {}
        for post, contents in zip(self.posts, self._contents, strict=True):
            if text := clean(post.text, target.encoder.feature.cleaning):
                contents.texts[name] = digest = hashlib.sha256(text.encode()).hexdigest()
                found[digest] = text
        self._text_of |= found
        target.wanted, target.missing = len(found), target.store.missing(found)

    def _find_pictures(self) -> None:
        digests: dict[ImageRef, str] = {}
        for post, contents in zip(self.posts, self._contents, strict=True):
            for index, ref in enumerate(post.images):
                try:
                    digests[ref] = contents.pictures[index] = digests.get(ref) or images.digest(ref)
                except PictureError as error:
                    contents.problems.append(str(error))
        self._picture_of = {digest: ref for ref, digest in digests.items()}
        for target in self.pictures.values():
            target.wanted = len(self._picture_of)
            target.missing = target.store.missing(self._picture_of)

    def _tasks(self) -> Iterator[Callable[[], int]]:
        # Pictures go first: for a single post, the tokenizer then loads while they are encoded.
        needs: dict[str, list[Target[AnyPictureEncoder]]] = {}
        for target in self.pictures.values():
            for digest in target.missing:
                needs.setdefault(digest, []).append(target)
        digests = list(needs)
        size = max((target.encoder.batch_size for target in self.pictures.values()), default=1)
        for start in range(0, len(digests), size):
            yield partial(
                self._encode_pictures, {d: needs[d] for d in digests[start : start + size]}
            )
        for texts in self.texts.values():
            for batch in texts.encoder.batches([self._text_of[d] for d in texts.missing]):
                yield partial(self._encode_texts, texts, batch)

    def _encode_texts(self, target: Target[TextEncoder], batch: dict[int, Ids]) -> int:
        arrays = target.encoder.run(batch, alone=len(target.missing) == 1)
        target.store.put({target.missing[index]: array for index, array in arrays.items()})
        return len(batch)

    def _encode_pictures(self, needs: dict[str, list[Target[AnyPictureEncoder]]]) -> int:
        prepared: dict[str, dict[AnyPictureEncoder, NDArray[np.float32]]] = {}
        for digest, targets in needs.items():
            try:
                prepared[digest] = _prepare(self._picture_of[digest], [t.encoder for t in targets])
            except PictureError as error:
                self._unreadable[digest] = error
        for target in self.pictures.values():
            encoder = target.encoder
            if batch := {d: one[encoder] for d, one in prepared.items() if encoder in one}:
                arrays = encoder.run(list(batch.values()), alone=len(target.missing) == 1)
                target.store.put(dict(zip(batch, arrays, strict=True)))
        return sum(map(len, needs.values()))

    def _drop_unreadable(self) -> None:
        for post, contents in zip(self.posts, self._contents, strict=True):
            for index, digest in list(contents.pictures.items()):
                if error := self._unreadable.get(digest):
                    del contents.pictures[index]
                    # The same bytes may have been tried under another post's file name.
                    tried, own = self._picture_of[digest].name, post.images[index].name
                    contents.problems.append(str(error).replace(tried, own, 1))

    def _read_text(self, target: Target[TextEncoder], digest: str) -> NDArray[np.float32]:
        def compute() -> Stored:
            (batch,) = target.encoder.batches([self._text_of[digest]])
            return target.encoder.run(batch, alone=True)[0]

        return _read(target.store, digest, compute)

    def _read_picture(self, target: Target[AnyPictureEncoder], digest: str) -> NDArray[np.float32]:
        def compute() -> Stored:
            ref = self._picture_of[digest]
            if images.digest(ref) != digest:
                raise PictureError(f"{ref.name} changed while it was in use. Run this again.")
            return target.encoder.run(list(_prepare(ref, [target.encoder]).values()), alone=True)[0]

        return _read(target.store, digest, compute)


def _read(store: Store, digest: str, compute: Callable[[], Stored]) -> NDArray[np.float32]:
    """An entry that is damaged, or was removed meanwhile, is computed again."""
    array = store.get(digest)
    if array is None:
        array = compute()
        store.put({digest: array})
    return array.astype(np.float32)


def _prepare(
    ref: ImageRef, encoders: list[AnyPictureEncoder]
) -> dict[AnyPictureEncoder, NDArray[np.float32]]:
    """Decode once for all encoders, and again only for the compression of a reduced picture."""
    prepared, picture = {}, None
    for encoder in sorted(encoders, key=lambda encoder: encoder.feature.kind in _OF_COMPRESSION):
        if encoder.feature.kind not in _OF_COMPRESSION:
            picture = picture or open_for_encoding(ref)
        elif picture is None or min(picture.size) >= DECODED_SIDE:
            picture = images.open_picture(ref)
        prepared[encoder] = encoder.prepare(picture)
    return prepared
