"""How far to trust each piece of evidence, judged by how it did on groups that it had not seen."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from verimodal.models.aligned.content import Floats
from verimodal.models.aligned.probes import Labelled
from verimodal.models.aligned.regression import balanced, logistic
from verimodal.models.aligned.scorer import Evidence, Holds

_USES = {
    Holds.BOTH: list(Evidence),
    Holds.TEXT: [Evidence.TEXT_CONCEPTS, Evidence.TEXT_PROBE, Evidence.NGRAMS],
    Holds.PICTURES: [Evidence.PICTURE_CONCEPTS, Evidence.PICTURE_PROBE],
}
_BELIEF = np.isin(list(Evidence), [Evidence.PICTURE_CONCEPTS, Evidence.TEXT_CONCEPTS]) * 1.0
"""Before any post is seen, the concepts' log-odds are taken at their word, and nothing else is."""
_LOWEST = np.where(np.array(Evidence) == Evidence.AGREEMENT, -np.inf, 0)
"""A probe that fails on unseen groups is dropped, never turned round."""

# Spreads of the priors, in log-odds: for one standard deviation of evidence; for a group's
# own share of fakes; for the share among posts that lack a part.
_EVIDENCE_SPREAD = 0.2
_GROUP_SPREAD = 1.5
_HOLDS_SPREAD = 10.0
_MOST_A_GROUP_IS_WORTH = 30
"""In posts. What works within one event, however large, may fail in the next."""
_POSTS_FOR_A_CLASS_MEAN = 5
_MOST_GROUPS = 10_000


def centre(values: Floats, labelled: Labelled) -> float:
    """The value halfway between the classes, so that having a picture says nothing by itself."""
    known = ~np.isnan(values)
    if not known.any():
        return 0.0
    is_fake, weights = labelled.is_fake[known], labelled.weights[known]
    totals = np.bincount(is_fake, weights, minlength=2)[is_fake.astype(int)]
    return float(np.average(values[known], weights=weights / (totals + _POSTS_FOR_A_CLASS_MEAN)))


def fit_mix(
    evidence: Floats, holds: NDArray[np.int64], labelled: Labelled, groups: NDArray[np.int64]
) -> Floats:
    """Weights by (`Holds`, `Evidence`), from centred held-out evidence that is NaN where absent."""
    mix = np.zeros((len(Holds), len(Evidence)))
    sampled = _in_sampled_groups(labelled, groups)
    for case, used in _USES.items():
        rows = np.flatnonzero(sampled & ~np.isnan(evidence[:, used]).all(axis=1))
        mix[case, used] = _fit_case(evidence[rows], used, holds[rows], labelled[rows], groups[rows])
    return mix


def _in_sampled_groups(labelled: Labelled, groups: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Each group costs an intercept, and a handful of weights needs only so many.

    Groups that count for more are likelier to stay, so that a rare class is not sampled away.
    """
    group = np.unique(groups, return_inverse=True)[1]
    worth = np.bincount(group, balanced(labelled.is_fake, labelled.weights))
    order = np.argsort(-worth / np.random.default_rng(0).exponential(size=len(worth)))
    return np.isin(group, order[:_MOST_GROUPS])


def _fit_case(
    evidence: Floats,
    used: list[Evidence],
    holds: NDArray[np.int64],
    labelled: Labelled,
    groups: NDArray[np.int64],
) -> Floats:
    """Each group and each case of `Holds` gets an intercept, which is then thrown away.

    So evidence earns no weight by telling one event from another, or by being there at all.
    """
    values = np.nan_to_num(evidence[:, used])
    known = labelled.weights @ ~np.isnan(evidence[:, used])
    deviations = np.sqrt(labelled.weights @ values**2 / np.maximum(known, 1))
    group = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group, labelled.weights)
    # A post alone in its group has no share of fakes apart from its label.
    group_spreads = _GROUP_SPREAD * np.sqrt(np.maximum(1 - 1 / sizes, 1e-6))
    worth = labelled.weights / (1 + np.maximum(sizes - 1, 0) / _MOST_A_GROUP_IS_WORTH)[group]
    design = sparse.hstack(
        [sparse.csr_array(values), _one_hot(holds, len(Holds)), _one_hot(group, len(sizes))], "csr"
    )
    intercepts = len(Holds) + len(sizes)
    spreads = np.maximum(_EVIDENCE_SPREAD / np.maximum(deviations, 1e-6), _BELIEF[used] / 3)
    return logistic(
        design,
        labelled.is_fake,
        balanced(labelled.is_fake, worth),
        belief=np.r_[_BELIEF[used], np.zeros(intercepts)],
        spread=np.r_[spreads, np.full(len(Holds), _HOLDS_SPREAD), group_spreads],
        lowest=np.r_[_LOWEST[used], np.full(intercepts, -np.inf)],
    )[: len(used)]


def _one_hot(columns: NDArray[np.int64], width: int) -> sparse.csr_array:
    rows = len(columns)
    return sparse.csr_array((np.ones(rows), (np.arange(rows), columns)), shape=(rows, width))
