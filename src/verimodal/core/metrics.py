"""Scores of a detector. Fake is the positive class, and what cannot be computed is None."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Weights = ArrayLike | None


class Confusion(NamedTuple):
    fake_called_fake: float
    fake_called_real: float
    real_called_fake: float
    real_called_real: float


class ClassScores(NamedTuple):
    precision: float | None
    recall: float | None
    f1: float | None


class Ranking(NamedTuple):
    """For each distinct score, highest first: the fakes and reals that score at least as much."""

    fakes: Floats
    reals: Floats

    def has_both_classes(self) -> bool:
        return bool(len(self.fakes) and self.fakes[-1] and self.reals[-1])

    def auc(self) -> float | None:
        if not self.has_both_classes():
            return None
        area = np.trapezoid(np.r_[0, self.fakes], np.r_[0, self.reals])
        return min(float(area / self.fakes[-1] / self.reals[-1]), 1.0)

    def average_precision(self) -> float | None:
        if not self.has_both_classes():
            return None
        precision = self.fakes / (self.fakes + self.reals)
        return min(float((np.diff(self.fakes, prepend=0) * precision).sum() / self.fakes[-1]), 1.0)


class Ranker:
    """Sorts once and ranks under any weights, as resampling needs. Tied posts move together."""

    def __init__(self, is_fake: ArrayLike, scores: ArrayLike) -> None:
        self._is_fake = np.asarray(is_fake, bool)
        self._step = np.unique(-np.asarray(scores, np.float64), return_inverse=True)[1]

    def rank(self, weights: Weights = None) -> Ranking:
        weight = _weights(weights, len(self._step))
        fakes = np.bincount(self._step, weight * self._is_fake).astype(np.float64)
        reals = np.bincount(self._step, weight * ~self._is_fake).astype(np.float64)
        used = fakes + reals > 0
        return Ranking(np.cumsum(fakes[used]), np.cumsum(reals[used]))


class Reliability(NamedTuple):
    """For each bin of probabilities that holds a post."""

    mean_p_fake: Floats
    fake_share: Floats
    weight: Floats


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 else None


def confusion(is_fake: ArrayLike, called_fake: ArrayLike, weights: Weights = None) -> Confusion:
    cells = 2 * ~np.asarray(is_fake, bool) + ~np.asarray(called_fake, bool)
    return Confusion(*map(float, np.bincount(cells, _weights(weights, len(cells)), minlength=4)))


def accuracy(is_fake: ArrayLike, called_fake: ArrayLike, weights: Weights = None) -> float | None:
    counts = confusion(is_fake, called_fake, weights)
    return ratio(counts.fake_called_fake + counts.real_called_real, sum(counts))


def class_scores(in_class: ArrayLike, called: ArrayLike, weights: Weights = None) -> ClassScores:
    """Precision, recall and F1 of one class. Negate both arrays for the other class."""
    hits, misses, false_alarms, _ = confusion(in_class, called, weights)
    return ClassScores(
        ratio(hits, hits + false_alarms),
        ratio(hits, hits + misses),
        ratio(2 * hits, 2 * hits + misses + false_alarms),
    )


def macro_f1(is_fake: ArrayLike, called_fake: ArrayLike, weights: Weights = None) -> float | None:
    """The mean F1 of the two classes; None unless the posts hold both."""
    fakes, missed, false_alarms, reals = confusion(is_fake, called_fake, weights)
    if not (fakes + missed and reals + false_alarms):
        return None
    errors = missed + false_alarms
    return fakes / (2 * fakes + errors) + reals / (2 * reals + errors)


def auc(is_fake: ArrayLike, scores: ArrayLike, weights: Weights = None) -> float | None:
    """The chance that a fake outscores a real post, a tie counting half."""
    return Ranker(is_fake, scores).rank(weights).auc()


def chance_spread(fakes: float, reals: float) -> float:
    """The standard deviation of the AUC of random scores on so many independent cases."""
    return float(np.sqrt((fakes + reals + 1) / (12 * fakes * reals)))


def average_precision(
    is_fake: ArrayLike, scores: ArrayLike, weights: Weights = None
) -> float | None:
    """None unless the posts hold both classes: among fakes alone, any order would score 1."""
    return Ranker(is_fake, scores).rank(weights).average_precision()


def within_budget(
    is_fake: ArrayLike, scores: ArrayLike, reviewed: float, weights: Weights = None
) -> tuple[float | None, float | None]:
    """Precision and recall when the `reviewed` highest-scoring posts (or weight) are looked at.

    Posts tied at the cut count by their share of fakes, so the order of rows cannot matter.
    """
    fakes, reals = Ranker(is_fake, scores).rank(weights)
    if not len(fakes):
        return None, None
    reviewed = min(reviewed, fakes[-1] + reals[-1])
    found = float(np.interp(reviewed, np.r_[0, fakes + reals], np.r_[0, fakes]))
    return ratio(found, reviewed), ratio(found, fakes[-1])


def reliability(
    is_fake: ArrayLike, p_fake: ArrayLike, weights: Weights = None, bins: int = 10
) -> Reliability:
    """Stated probability against the share that is fake, in bins of equal width."""
    stated = np.asarray(p_fake, np.float64)
    weight = _weights(weights, len(stated))
    which = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], stated)
    total, stated_sum, fake_sum = (
        np.bincount(which, weight * values, minlength=bins).astype(np.float64)
        for values in (1.0, stated, np.asarray(is_fake, bool))
    )
    used = total > 0
    return Reliability(stated_sum[used] / total[used], fake_sum[used] / total[used], total[used])


def calibration_error(
    is_fake: ArrayLike, p_fake: ArrayLike, weights: Weights = None, bins: int = 10
) -> float | None:
    """Expected calibration error: the mean gap between stated and observed shares of fakes."""
    stated, observed, weight = reliability(is_fake, p_fake, weights, bins)
    return ratio(float(np.abs(stated - observed) @ weight), weight.sum())


def _weights(weights: Weights, count: int) -> Floats:
    return np.ones(count) if weights is None else np.asarray(weights, np.float64)
