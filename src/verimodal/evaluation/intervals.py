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
        intervals = {
            name: _interval(
                [getattr(draw, name) for draw in draws], count if name == "accuracy" else rarer
            )
            for name in scores
        }
        return Estimate(**scores, intervals=Intervals(**intervals))


def resample(groups: NDArray[np.int64], seed: int) -> Iterator[NDArray[np.int64]]:
    """For each draw of groups with replacement, how many times each row was drawn."""
    distinct, group = np.unique(groups, return_inverse=True)
    random = np.random.default_rng(seed)
    for _ in range(min(_DRAWS, max(_FEWEST_DRAWS, _WORK // len(groups)))):
        drawn = random.integers(len(distinct), size=len(distinct))
        yield np.bincount(drawn, minlength=len(distinct))[group]


def chance_spread(fakes: int, reals: int) -> float:
    """The standard deviation of the AUC of random scores on so many independent cases."""
    return float(np.sqrt((fakes + reals + 1) / (12 * fakes * reals)))


def _interval(draws: list[float | None], groups: int) -> Interval | None:
    values = [value for value in draws if value is not None]
    # Many draws that miss a class mean that the class lies in one or two groups.
    if len(values) < 0.9 * len(draws):
        return None
    low, high = map(float, np.quantile(values, (0.025, 0.975)))
    if low > 1 - 1e-9:
        # No draw holds a mistake. This is the exact bound for that many flawless groups.
        return 0.025 ** (1 / groups), 1.0
    return low, high
