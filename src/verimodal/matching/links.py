"""Which posts share a picture or a text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Links:
    """One row for each post. Cluster numbers mean nothing but that equal ones are the same."""

    pictures: list[tuple[int, ...]]
    """The same-picture cluster of each readable picture."""
    picture_indexes: list[tuple[int, ...]]
    """Where each of those pictures stands in `Post.images`."""
    texts: NDArray[np.int64]
    """The near-identical-text cluster, or -1 for a text too short to identify a post."""

    def __len__(self) -> int:
        return len(self.pictures)

    def subset(self, rows: Sequence[int] | NDArray[np.integer]) -> "Links":
        """The given rows, with their cluster numbers unchanged."""
        return Links(
            [self.pictures[row] for row in rows],
            [self.picture_indexes[row] for row in rows],
            self.texts[np.asarray(rows, dtype=np.int64)],
        )

    def weights(self) -> NDArray[np.float64]:
        """Weights under which a viral picture, or a viral text without one, counts once.

        The posts of one picture share a weight of 1, and a post with several pictures gets the
        mean of its shares. Posts without a picture share a weight with those of the same text.
        Where they are the minority, that weight is an average post's, lest they outweigh the rest.
        """
        distinct = [set(clusters) for clusters in self.pictures]
        posts_of = Counter(cluster for clusters in distinct for cluster in clusters)
        shares = ([1 / posts_of[cluster] for cluster in clusters] for clusters in distinct)
        weights = np.array([sum(share) / max(len(share), 1) for share in shares], dtype=np.float64)
        bare = weights == 0
        scale = weights[~bare].mean() if 2 * bare.sum() < len(self) else 1.0
        texts, rows, counts = np.unique(self.texts[bare], return_inverse=True, return_counts=True)
        weights[bare] = scale / np.where(texts < 0, 1, counts)[rows]
        return weights
