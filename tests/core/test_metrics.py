import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from verimodal.core import metrics


def sample(seed, weighted):
    """Scores are rounded, so that many are tied."""
    random = np.random.default_rng(seed)
    is_fake = np.r_[True, False, random.random(60) < random.uniform(0.05, 0.95)]
    scores = np.r_[0.6, 0.4, np.round(0.7 * random.random(60) + 0.3 * is_fake[2:], 1)]
    return is_fake, scores, random.uniform(0.1, 3, 62) if weighted else None


@given(st.integers(0, 10_000), st.booleans())
def test_agrees_with_scikit_learn(seed, weighted):
    is_fake, scores, weights = sample(seed, weighted)
    called, same = scores >= 0.5, {"sample_weight": weights}
    per_class = reference.precision_recall_fscore_support(is_fake, called, **same)[:3]

    ours = [
        metrics.accuracy(is_fake, called, weights),
        metrics.macro_f1(is_fake, called, weights),
        metrics.auc(is_fake, scores, weights),
        metrics.average_precision(is_fake, scores, weights),
        *metrics.class_scores(~is_fake, ~called, weights),
        *metrics.class_scores(is_fake, called, weights),
        *metrics.confusion(is_fake, called, weights),
    ]
    assert ours == pytest.approx(
        [
            reference.accuracy_score(is_fake, called, **same),
            reference.f1_score(is_fake, called, average="macro", **same),
            reference.roc_auc_score(is_fake, scores, **same),
            reference.average_precision_score(is_fake, scores, **same),
            *np.transpose(per_class).ravel(),
            *reference.confusion_matrix(~is_fake, ~called, **same).ravel(),
        ]
    )


@given(st.integers(0, 10_000))
def test_reliability_agrees_with_scikit_learn(seed):
    is_fake, scores, _ = sample(seed, weighted=False)
    observed, stated = calibration_curve(is_fake, scores, n_bins=10)
    ours = metrics.reliability(is_fake, scores)
    assert ours.fake_share == pytest.approx(observed)
    assert ours.mean_p_fake == pytest.approx(stated)
    assert metrics.calibration_error(is_fake, scores) == pytest.approx(
        np.average(abs(observed - stated), weights=ours.weight)
    )


def test_a_weight_of_zero_is_the_same_as_leaving_the_post_out():
    is_fake, scores = [False, True, False, True], [0.9, 0.8, 0.7, 0.1]
    for metric in (metrics.auc, metrics.average_precision, metrics.calibration_error):
        assert metric(is_fake, scores, [0, 1, 1, 1]) == pytest.approx(
            metric(is_fake[1:], scores[1:])
        )


def test_budget_takes_the_highest_scores():
    assert metrics.within_budget([1, 0, 1, 0, 1], [0.9, 0.8, 0.7, 0.2, 0.1], 2) == (0.5, 1 / 3)


@pytest.mark.parametrize("is_fake", [[1, 1] + [0] * 98, [0] * 98 + [1, 1]])
def test_ties_at_the_budget_do_not_reward_the_order_of_rows(is_fake):
    assert metrics.within_budget(is_fake, [0.1] * 100, 5) == pytest.approx((0.02, 0.05))


@pytest.mark.parametrize("is_fake", [[], [True, True], [False, False]])
def test_scores_that_need_both_classes_are_none(is_fake):
    scores = [0.7] * len(is_fake)
    assert metrics.auc(is_fake, scores) is None
    assert metrics.average_precision(is_fake, scores) is None
    assert metrics.macro_f1(is_fake, is_fake) is None


def test_nothing_is_made_up_for_no_posts_or_no_calls():
    assert metrics.accuracy([], []) is None
    assert metrics.calibration_error([], []) is None
    assert metrics.within_budget([], [], 1) == (None, None)
    assert metrics.class_scores([True, False], [False, False]) == (None, 0, 0)
