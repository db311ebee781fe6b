"""What ties posts together: a picture, a near-identical text, an event."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import Post
from verimodal.data.splits import Rows, connect
from verimodal.evaluation.intervals import FEWEST_GROUPS
from verimodal.matching.links import Links

Tie = Literal["picture", "text", "event"]
CONTENT: tuple[Tie, ...] = ("picture", "text")
EVERYTHING: tuple[Tie, ...] = ("picture", "text", "event")

_STOCK_SHARE = 0.8


def fake_labels(posts: Sequence[Post]) -> NDArray[np.bool_]:
    return np.array([post.label == "fake" for post in posts], bool)


class Ties:
    """Answers which posts belong together, without comparing pairs."""

    def __init__(self, posts: Sequence[Post], links: Links) -> None:
        self.posts = posts
        self.links = links

    def keys(self, row: int, ties: Sequence[Tie]) -> Iterator[tuple[Tie, int | str]]:
        if "picture" in ties:
            yield from (("picture", cluster) for cluster in self.links.pictures[row])
        if "text" in ties and self.links.texts[row] >= 0:
            yield "text", int(self.links.texts[row])
        if "event" in ties and (event := self.posts[row].event):
            yield "event", event.casefold()

    def has(self, rows: Rows, tie: Tie) -> bool:
        return any(any(self.keys(row, (tie,))) for row in rows)

    def groups(self, rows: Rows, ties: Sequence[Tie]) -> NDArray[np.int64]:
        """The group of each of `rows`. Posts outside `rows` join nothing."""
        return connect(self.keys(row, ties) for row in rows)

    def content_groups(self, rows: Rows) -> NDArray[np.int64]:
        """Groups by picture and text; by one alone where a stock caption or logo joins all."""
        weights = self.links.subset(rows).weights()
        for ties in (CONTENT, CONTENT[:1], CONTENT[1:]):
            groups = self.groups(rows, ties)
            parted = np.bincount(groups, weights, 1).max() <= _STOCK_SHARE * weights.sum()
            if parted and (ties == CONTENT or self.has(rows, ties[0])):
                return groups
        return self.groups(rows, CONTENT)

    def independent_groups(self, rows: Rows) -> tuple[NDArray[np.int64], bool]:
        """What an interval resamples, and whether that is events, of which there may be too few."""
        groups = self.groups(rows, EVERYTHING)
        if len(np.unique(groups)) < FEWEST_GROUPS:
            return self.content_groups(rows), False
        return groups, self.has(rows, "event")

    def events(self, rows: Rows) -> NDArray[np.int64]:
        """Each event as a group of its own, even where a picture recurs in another event."""
        return connect(
            self.keys(row, ("event",) if self.posts[row].event else CONTENT) for row in rows
        )

    def shared(self, rows: Rows, others: Rows, ties: Sequence[Tie]) -> NDArray[np.bool_]:
        """Which of `rows` have one of these ties to a post among `others`."""
        known = {key for row in others for key in self.keys(row, ties)}
        return np.array([not known.isdisjoint(self.keys(row, ties)) for row in rows], bool)
