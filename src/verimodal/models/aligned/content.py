"""A post as the model sees it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from verimodal.features.encoded import EncodedPosts

Floats = NDArray[np.float64]
Vectors = NDArray[np.float32]

TEXT, PICTURE = "text", "picture"
"""The names of the two features."""


@dataclass(frozen=True)
class Content:
    text: str
    windows: Vectors | None
    """One embedding for each window of the text."""
    pictures: Vectors | None

    @classmethod
    def of(cls, posts: EncodedPosts, row: int) -> Self:
        pictures = posts.pictures(PICTURE, row)
        stacked = np.stack(pictures) if pictures else None
        return cls(posts.posts[row].text, posts.text(TEXT, row), stacked)

    # Means are not brought back to unit length, and no maximum is taken: either would make the
    # score grow with the number of pictures, which gives the label away in some data sets.
    @property
    def text_vector(self) -> Vectors | None:
        return None if self.windows is None else self.windows.mean(axis=0)

    @property
    def picture_vector(self) -> Vectors | None:
        return None if self.pictures is None else self.pictures.mean(axis=0)
