"""Dealing whole groups of posts into parts that each hold their share of both classes."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
SplitKind = Literal["official", "grouped", "time", "random"]

_LARGE_GROUP = 0.01
"""A group with more than this share of a class is placed by itself."""


@dataclass(frozen=True)
class Split:
    """Row numbers of the three parts. A row in none of them is accounted for in `notes`."""

    kind: SplitKind
    train: Rows
    validation: Rows
    test: Rows
    groups: NDArray[np.int64]
    """For every row: what further folds within training and validation must keep together."""
    notes: tuple[str, ...] = ()


def connect(keys_of_rows: Iterable[Iterable[Hashable]]) -> NDArray[np.int64]:
    """Number the groups that arise when rows with a key in common are joined, in linear time."""
    parent: list[int] = []
    first_row: dict[Hashable, int] = {}

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for row, keys in enumerate(keys_of_rows):
        parent.append(row)
        for key in keys:
            earlier, later = sorted((root(first_row.setdefault(key, row)), root(row)))
            parent[later] = earlier
    roots = np.array([root(row) for row in range(len(parent))], np.int64)
    return np.unique(roots, return_inverse=True)[1].astype(np.int64)


def group_folds(
    groups: NDArray[np.int64],
    is_fake: NDArray[np.bool_],
    folds: int,
    seed: int,
    weights: NDArray[np.float64] | None = None,
) -> NDArray[np.int64]:
    """The fold of each row. With fewer groups than folds, some folds stay empty."""
    return deal(groups, is_fake, [1 / folds] * folds, seed, weights)


def deal(
    groups: NDArray[np.int64],
    is_fake: NDArray[np.bool_],
    shares: Sequence[float],
    seed: int,
    weights: NDArray[np.float64] | None = None,
) -> NDArray[np.int64]:
    """The part of each row, such that part `i` gets about `shares[i]` of each class.

    A group's lot is that of its first row, so joining two small groups moves few other rows.
    """
    _, first_row, group = np.unique(groups, return_index=True, return_inverse=True)
    weight = np.ones(len(group)) if weights is None else weights
    rarer = is_fake if 2 * weight[is_fake].sum() <= weight.sum() else ~is_fake
    sizes = np.stack([np.bincount(group, weight * members) for members in (rarer, ~rarer)], axis=1)
    sizes = sizes / np.maximum(sizes.sum(axis=0), 1e-12)
    lots = np.random.default_rng(seed).random(len(group))[first_row]

    wanted = np.asarray(shares)[:, None]
    filled = np.zeros((len(shares), 2))
    part = np.full(len(sizes), -1, np.int64)

    # Roughly the largest first, each to the part that it leaves least full for its share.
    large = np.flatnonzero(sizes.max(axis=1) > _LARGE_GROUP)
    for one in large[np.argsort(-sizes[large].sum(axis=1) * (0.5 + lots[large]), kind="stable")]:
        fullness = ((filled + sizes[one] / 2) / wanted) @ sizes[one]
        part[one] = np.argmin(fullness + 1e-9 * filled.sum(axis=1))
        filled[part[one]] += sizes[one]

    # The small ones fill what room is left, those that hold the rarer class first.
    for column in (0, 1):
        small = np.flatnonzero((part < 0) & (sizes[:, column] > 0))
        small = small[np.argsort(lots[small], kind="stable")]
        size = sizes[small, column]
        room = np.cumsum(np.maximum(wanted[:, 0] - filled[:, column], 1e-12))
        part[small] = np.searchsorted(room[:-1] / room[-1] * size.sum(), np.cumsum(size) - size / 2)
        np.add.at(filled, part[small], sizes[small])
    return part[group]
