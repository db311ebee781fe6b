"""Scores with intervals that resample groups: the posts of one group are not independent."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from verimodal.core import metrics
from verimodal.evaluation.results import Estimate, Interval, Intervals, Scores

FEWEST_GROUPS = 8
"""Resampling fewer groups than this gives intervals that are far too narrow."""
_DRAWS = 1000
_FEWEST_DRAWS = 200
_WORK = 20_000_000
"""Posts times draws. Beyond it there are fewer draws, since intervals are narrow by then."""


class Scorer:
    """The four main scores of fixed predictions, under any weights."""

    def __init__(self, is_fake: NDArray[np.bool_], p_fake: NDArray[np.float64]) -> None:
        self.is_fake = is_fake
        self.called_fake = p_fake >= 0.5
        self._ranker = metrics.Ranker(is_fake, p_fake)

    def scores(self, weights: metrics.Weights = None) -> Scores:
        ranking = self._ranker.rank(weights)
        return Scores(
            accuracy=metrics.accuracy(self.is_fake, self.called_fake, weights),
            macro_f1=metrics.macro_f1(self.is_fake, self.called_fake, weights),
            auc=ranking.auc(),
            average_precision=ranking.average_precision(),
        )

    def estimate(
        self, groups: NDArray[np.int64], seed: int, weights: metrics.Weights = None
    ) -> Estimate:
        scores = self.scores(weights).model_dump()
        count = len(np.unique(groups))
        if count < FEWEST_GROUPS:
            return Estimate(**scores, intervals=Intervals())
        base = 1.0 if weights is None else np.asarray(weights)
        draws = [self.scores(base * times) for times in resample(groups, seed)]
        rarer = min(len(np.unique(groups[members])) for members in (self.is_fake, ~self.is_fake))
        # Without a mistake no draw holds one. So many flawless groups then bound the share of
        # groups that go right; in the others, the rarer class is taken to rank as by chance.
        rarer_right = 0.025 ** (1 / max(rarer, 1))
        floors = {
            "accuracy": 0.025 ** (1 / count),
            "macro_f1": (1 + rarer_right) / 2,
            "auc": (1 + rarer_right) / 2,
            "average_precision": rarer_right,
        }
        intervals = {
            name: _interval([getattr(draw, name) for draw in draws], floor)
            for name, floor in floors.items()
        }
        return Estimate(**scores, intervals=Intervals(**intervals))


def resample(groups: NDArray[np.int64], seed: int) -> Iterator[NDArray[np.int64]]:
    """For each draw of groups with replacement, how many times each row was drawn."""
    distinct, group = np.unique(groups, return_inverse=True)
    random = np.random.default_rng(seed)
    for _ in range(min(_DRAWS, max(_FEWEST_DRAWS, _WORK // len(groups)))):
        drawn = random.integers(len(distinct), size=len(distinct))
        yield np.bincount(drawn, minlength=len(distinct))[group]


def percentile_interval(draws: NDArray[np.float64]) -> Interval | None:
    """A draw is NaN where its score cannot be computed."""
    values = draws[~np.isnan(draws)]
    # Many draws that miss a class mean that the class lies in one or two groups.
    if not len(values) or len(values) < 0.9 * len(draws):
        return None
    low, high = map(float, np.quantile(values, (0.025, 0.975)))
    return low, high


def _interval(draws: list[float | None], floor_if_flawless: float) -> Interval | None:
    interval = percentile_interval(np.array(draws, np.float64))
    return (floor_if_flawless, 1.0) if interval and interval[0] > 1 - 1e-9 else interval
