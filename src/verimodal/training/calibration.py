"""From a model's scores to probabilities, and from those to verdicts that validation supports."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from verimodal.core.metrics import auc, chance_spread
from verimodal.core.settings import Settings

Floats = NDArray[np.float64]
Share = Annotated[float, Field(gt=0, lt=1)]

DEFAULT_PRECISION = 0.9
_Z = 1.96
_FEWEST_POSTS_FOR_A_VERDICT = 10
_GROUPS_THAT_FIX_A_SHARE = 30
# A model's own log-odds are the starting belief, which a few held-out posts move only a little.
_SLOPE_PRIOR_STRENGTH = 1.0
# Above zero, so that even a useless detector keeps its ranking and never turns it round.
_LOWEST_SLOPE = 0.01


class VerdictOptions(Settings):
    precision: Share | None = None
    """How often a verdict must have been right on held-out posts."""
    prevalence: Share | None = None
    """The share of fakes among the posts that will be scored."""


@dataclass(frozen=True)
class HeldOut:
    """Scores of posts that the model was not fitted to. Kept, so that thresholds can be redone."""

    scores: Floats
    is_fake: NDArray[np.bool_]
    weights: Floats

    def weights_at(self, prevalence: float) -> Floats:
        """The weights, scaled so that fakes make up `prevalence` of them."""
        share = np.average(self.is_fake, weights=self.weights)
        scale = np.where(self.is_fake, prevalence / share, (1 - prevalence) / (1 - share))
        return np.asarray(self.weights * scale)


class Calibration(Settings):
    slope: float
    intercept: float
    prevalence: Share
    precision: Share
    fake_from: float | None
    """The lowest `p_fake` that is `likely_fake`; null if validation supports no such verdict."""
    real_up_to: float | None
    held_out_auc: float
    beats_chance: bool

    def probabilities(self, scores: Floats) -> Floats:
        return _sigmoid(self.slope * scores + self.intercept)

    def adjusted(self, held_out: HeldOut, options: VerdictOptions) -> "Calibration":
        """The same curve at another prevalence, with the thresholds that hold there."""
        prevalence = options.prevalence or self.prevalence
        intercept = self.intercept + _logit(prevalence) - _logit(self.prevalence)
        precision = options.precision or self.precision
        return _with_thresholds(held_out, self.slope, intercept, prevalence, precision)


def expected_prevalence(
    is_fake: NDArray[np.bool_], weights: Floats, groups: NDArray[np.int64]
) -> float:
    """The training posts' share of fakes, unless it is an accident of a few large events.

    Where those differ so widely that the next could as well lean either way, the odds are even.
    """
    share = float(np.average(is_fake, weights=weights))
    members = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(members, weights).astype(np.float64)
    if _effective_counts(sizes)[-1] >= _GROUPS_THAT_FIX_A_SHARE:
        return share
    variance = np.average(
        (np.bincount(members, weights * is_fake) / sizes - share) ** 2, weights=sizes
    )
    by_sampling = share * (1 - share) * len(sizes) / sizes.sum()
    return 0.5 if (share - 0.5) ** 2 < _Z**2 * (variance - by_sampling) else share


def calibrate(
    held_out: HeldOut, prevalence: float, precision: float = DEFAULT_PRECISION
) -> Calibration:
    """Platt scaling at `prevalence`: a few held-out groups have a share of fakes of their own."""
    from scipy.optimize import minimize

    weights = held_out.weights_at(prevalence)
    signs = np.where(held_out.is_fake, 1.0, -1.0)

    def cost(line: Floats) -> float:
        losses = np.logaddexp(0, -signs * (line[0] * held_out.scores + line[1]))
        return float(weights @ losses + _SLOPE_PRIOR_STRENGTH * (line[0] - 1) ** 2)

    slope, intercept = minimize(cost, [1.0, 0.0], bounds=[(_LOWEST_SLOPE, None), (None, None)]).x
    return _with_thresholds(held_out, float(slope), float(intercept), prevalence, precision)


def _with_thresholds(
    held_out: HeldOut, slope: float, intercept: float, prevalence: float, precision: float
) -> Calibration:
    p_fake = _sigmoid(slope * held_out.scores + intercept)
    area = auc(held_out.is_fake, held_out.scores, held_out.weights) or 0.0
    reals, fakes = np.bincount(held_out.is_fake, held_out.weights)
    beats_chance = area - 0.5 > _Z * chance_spread(fakes, reals)
    fake_from = real_from = None
    if beats_chance:
        weights = held_out.weights_at(prevalence)
        fake_from = _threshold(p_fake, held_out.is_fake, weights, prevalence, precision)
        real_from = _threshold(1 - p_fake, ~held_out.is_fake, weights, 1 - prevalence, precision)
    return Calibration(
        slope=slope,
        intercept=intercept,
        prevalence=prevalence,
        precision=precision,
        fake_from=fake_from,
        real_up_to=None if real_from is None else 1 - real_from,
        held_out_auc=area,
        beats_chance=beats_chance,
    )


def _threshold(
    belief: Floats, is_right: NDArray[np.bool_], weights: Floats, base_rate: float, precision: float
) -> float | None:
    """The lowest belief from which the verdict was precise, and clearly above the base rate."""
    order = np.argsort(-belief)
    belief, is_right, weights = belief[order], is_right[order], weights[order]
    total = np.cumsum(weights)
    right = np.cumsum(weights * is_right) / total
    posts = _effective_counts(weights)
    supported = (
        (right >= precision)
        # The widest run that was precise is partly luck, so the fitted curve must agree.
        & (np.cumsum(weights * belief) / total >= precision)
        & (_wilson_lower_bound(right, posts) > base_rate)
        & (posts >= _FEWEST_POSTS_FOR_A_VERDICT)
        # Sure posts must not carry doubtful ones over the line on their average.
        & (belief > max(0.5, base_rate))
        # A threshold cannot part posts with equal scores.
        & np.append(belief[1:] < belief[:-1], True)
    )
    return float(belief[supported].min()) if supported.any() else None


def _effective_counts(weights: Floats) -> Floats:
    """How many independent posts each leading run is worth: copies of a picture are one."""
    total = np.cumsum(weights)
    return np.asarray(np.minimum(total**2 / np.cumsum(weights**2), total))


def _wilson_lower_bound(share: Floats, count: Floats) -> Floats:
    spread = np.sqrt(np.maximum(share * (1 - share), 0) / count + _Z**2 / (4 * count**2))
    return np.asarray((share + _Z**2 / (2 * count) - _Z * spread) / (1 + _Z**2 / count))


def _sigmoid(log_odds: NDArray[Any]) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def _logit(share: float) -> float:
    return math.log(share / (1 - share))
