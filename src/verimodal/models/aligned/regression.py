"""Logistic regression that starts from a belief, and the weights that even out the classes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from verimodal.models.aligned.content import Floats


def balanced(is_fake: NDArray[np.bool_], weights: Floats) -> Floats:
    """Weights under which both classes count alike; all zero if one class is absent.

    Their sum is what the posts are worth as a sample: 20 fakes among 1,000 posts count as 78.
    """
    fakes, reals = weights[is_fake].sum(), weights[~is_fake].sum()
    if not fakes or not reals:
        return np.zeros_like(weights)
    return np.asarray(2 * weights * np.where(is_fake, reals, fakes) / (fakes + reals))


def logistic(
    design: sparse.csr_array,
    is_positive: NDArray[np.bool_],
    weights: Floats,
    belief: Floats,
    spread: Floats,
    lowest: ArrayLike,
) -> Floats:
    """The likeliest coefficients, given a prior on each. Without data, that is `belief`.

    The prior is normal within `spread` and has long tails, so clear evidence overrules it.
    """
    # In these units every coefficient has about the same curvature, which L-BFGS needs.
    unit = (weights @ design.power(2) / 4 + spread**-2) ** -0.5

    def cost(steps: Floats) -> tuple[float, Floats]:
        moved = steps * unit
        scores = design @ (belief + moved)
        loss = weights @ np.logaddexp(0, np.where(is_positive, -scores, scores))
        penalties = np.hypot(1, moved / spread)
        gradient = (weights * (expit(scores) - is_positive)) @ design
        return loss + np.sum(penalties - 1), (gradient + moved / spread**2 / penalties) * unit

    bounds = Bounds((np.asarray(lowest) - belief) / unit, np.inf)
    steps = minimize(cost, np.zeros_like(belief), jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.asarray(belief + steps * unit)
