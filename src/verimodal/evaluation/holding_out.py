"""Setting posts aside by the strictest grouping that the data can afford."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.data.splits import Rows, deal, group_folds
from verimodal.evaluation.groups import CONTENT, EVERYTHING, Ties, fake_labels
from verimodal.matching.links import Links

_CHAINED = 0.15
"""Events are not joined through shared posts if the largest group grows by this share."""
_LEAST_SHARE = 0.05
"""Rather than hold out less of a class than this, the next looser grouping is tried."""
_PLENTY = 100
"""So many posts of a class, a picture counting once, are enough for a part of any data set."""


@dataclass(frozen=True)
class Grouping:
    groups: NDArray[np.int64]
    concession: str | None = None
    """What this grouping gives up. `{part}` stands for the held-out part's name."""
    cuts_links: bool = False
    """Groups may share pictures or texts, so training must give up the posts that do."""


@dataclass(frozen=True)
class HeldOut:
    kept: Rows
    held: Rows
    groups: NDArray[np.int64]
    """For each of the rows that were divided."""
    notes: tuple[str, ...]


class Divider:
    """Sizes are counted per picture, since a thousand reposts are one piece of evidence."""

    def __init__(self, posts: Sequence[Post], links: Links, seed: int) -> None:
        self.ties = Ties(posts, links)
        self.is_fake = fake_labels(posts)
        self.weights = links.weights()
        self.seed = seed

    def sizes(self, rows: Rows) -> NDArray[np.float64]:
        """How much of each class the rows hold: real, then fake."""
        return np.bincount(self.is_fake[rows], self.weights[rows], minlength=2).astype(np.float64)

    def fewest_posts(self, rows: Rows) -> int:
        return int(np.bincount(self.is_fake[rows], minlength=2).min())

    def is_enough(self, held: Rows, least: NDArray[np.float64]) -> bool:
        sizes = self.sizes(held)
        return bool(np.all((sizes > 0) & (sizes >= np.minimum(least, _PLENTY))))

    def hold_out(self, rows: Rows, share: float, part: str, *, keep: int) -> HeldOut:
        """Set aside about `share` of both classes, leaving at least `keep` posts of each."""
        total = self.sizes(rows)
        for grouping in self._groupings(rows):
            # A few large groups may not add up to the share, so larger shares are tried too.
            for aim, attempt in product((share, min(1.6 * share, 0.5), 0.5), range(4)):
                parts = deal(
                    grouping.groups,
                    self.is_fake[rows],
                    (1 - aim, aim),
                    self.seed + 1009 * attempt,
                    self.weights[rows],
                )
                if not self.is_enough(rows[parts == 1], _LEAST_SHARE * total):
                    continue
                result = self._divide(rows, parts == 1, grouping, part)
                kept = result.kept
                if self.fewest_posts(kept) >= keep and np.all(self.sizes(kept) >= total / 3):
                    return result
        raise self._too_few(rows, f"set {part} posts aside")

    def folds(self, rows: Rows, count: int) -> list[HeldOut]:
        """Hold out every row once. There are fewer folds where there are fewer groups."""
        # The fold that tests a huge event has little to train on, which beats letting it leak.
        least = np.minimum(self.sizes(rows) / 10, _PLENTY / 4)
        for grouping in self._groupings(rows):
            fold_of = group_folds(
                grouping.groups, self.is_fake[rows], count, self.seed, self.weights[rows]
            )
            folds = [self._divide(rows, fold_of == f, grouping, "test") for f in np.unique(fold_of)]
            if all(
                self.fewest_posts(fold.kept) >= 2 and np.all(self.sizes(fold.kept) >= least)
                for fold in folds
            ):
                return folds
        raise self._too_few(rows, f"make {count} folds")

    def _groupings(self, rows: Rows) -> Iterator[Grouping]:
        """From the strictest to none at all."""
        ties = self.ties
        joined = ties.groups(rows, EVERYTHING)
        if ties.has(rows, "event"):
            events = ties.events(rows)
            if self._largest(rows, joined) <= self._largest(rows, events) + _CHAINED:
                yield Grouping(joined)
            yield Grouping(events, cuts_links=True)
            yield Grouping(
                ties.groups(rows, CONTENT),
                "Too few events hold each class to set whole events aside, so {part} posts have "
                "new pictures and texts but come from events that are also in training.",
            )
        else:
            yield Grouping(joined)
        for tie, other in (CONTENT, CONTENT[::-1]):
            if ties.has(rows, tie):
                yield Grouping(
                    ties.groups(rows, (tie,)),
                    f"Repeated {other}s leave too few independent groups, so only {tie}s are "
                    f"kept apart: {{part}} posts share {other}s with training.",
                )
        yield Grouping(
            np.arange(len(rows)),
            "There are too few distinct pictures and texts to keep them apart, so {part} posts "
            "repeat training posts. Add more varied posts before relying on this detector.",
        )

    def _largest(self, rows: Rows, groups: NDArray[np.int64]) -> float:
        return float(np.bincount(groups, self.weights[rows]).max() / self.weights[rows].sum())

    def _divide(
        self, rows: Rows, is_held: NDArray[np.bool_], grouping: Grouping, part: str
    ) -> HeldOut:
        kept, held = rows[~is_held], rows[is_held]
        notes = [grouping.concession.format(part=part)] if grouping.concession else []
        if grouping.cuts_links and (linked := self.ties.shared(kept, held, CONTENT)).any():
            kept = kept[~linked]
            notes.append(
                f"Left out of training: {linked.sum():,} posts that share a picture or text "
                f"with a {part} event. Joining their events would have left too few groups."
            )
        return HeldOut(kept, held, grouping.groups, tuple(notes))

    def _too_few(self, rows: Rows, purpose: str) -> InputError:
        fakes = int(self.is_fake[rows].sum())
        return InputError(
            f"{fakes:,} fake and {len(rows) - fakes:,} real posts are too few to {purpose} "
            "and still train on both classes. Add labelled posts of the rarer class."
        )
