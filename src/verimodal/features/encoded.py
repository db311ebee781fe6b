"""Posts together with their features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import Post

Reader = Callable[[str], NDArray[np.float32]]
"""Gives one feature's array for the digest of a text or picture."""


@dataclass(slots=True)
class Contents:
    """What one post holds, as digests."""

    texts: dict[str, str] = field(default_factory=dict)
    """By feature name. A text that is empty after that feature's cleaning is absent."""
    pictures: dict[int, str] = field(default_factory=dict)
    """The readable pictures, by their index in `Post.images`."""
    problems: list[str] = field(default_factory=list)
    has_plain_text: bool = False


class EncodedPosts:
    """Arrays are read from the cache when asked for, so that they are never all in memory."""

    def __init__(
        self,
        posts: Sequence[Post],
        contents: Sequence[Contents],
        readers: Mapping[str, Reader],
        reads_text: bool = True,
    ) -> None:
        self.posts, self.reads_text = posts, reads_text
        self._contents, self._readers = contents, readers

    def __len__(self) -> int:
        return len(self.posts)

    def has_text(self, row: int) -> bool:
        """Whether any text feature is present. No array is read."""
        return bool(self._contents[row].texts) or self._contents[row].has_plain_text

    def text(self, name: str, row: int) -> NDArray[np.float32] | None:
        """None when the post has no text after cleaning."""
        read, digest = self._readers[name], self._contents[row].texts.get(name)
        return None if digest is None else read(digest)

    def pictures(self, name: str, row: int) -> list[NDArray[np.float32]]:
        """One array for each readable picture."""
        return list(map(self._readers[name], self.picture_digests(row)))

    def picture_digests(self, row: int) -> list[str]:
        return list(self._contents[row].pictures.values())

    def picture_indexes(self, row: int) -> list[int]:
        """Where each readable picture stands in `Post.images`."""
        return list(self._contents[row].pictures)

    def problems(self, row: int) -> list[str]:
        """One message for each picture that cannot be read."""
        return list(self._contents[row].problems)

    def subset(self, rows: Iterable[int] | NDArray[np.integer]) -> "EncodedPosts":
        chosen = [int(row) for row in rows]
        return EncodedPosts(
            [self.posts[row] for row in chosen],
            [self._contents[row] for row in chosen],
            self._readers,
            self.reads_text,
        )
