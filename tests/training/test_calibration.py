import numpy as np
import pytest

from verimodal.core.metrics import calibration_error
from verimodal.training.calibration import HeldOut, VerdictOptions, calibrate, expected_prevalence


def sample(count, prevalence=0.5, gap=2.0, seed=0):
    """Overconfident scores: the true log-odds at even prevalence are `gap` x score / 5."""
    random = np.random.default_rng(seed)
    is_fake = random.random(count) < prevalence
    scores = 5 * (random.normal(size=count) + gap * (is_fake - 0.5))
    return HeldOut(scores, is_fake, np.ones(count))


def test_overconfident_scores_become_calibrated():
    calibration, new = calibrate(sample(3000), 0.5), sample(20_000, seed=1)
    assert calibration.slope == pytest.approx(0.4, abs=0.04)
    assert calibration_error(new.is_fake, calibration.probabilities(new.scores)) < 0.02


def test_the_held_out_share_of_fakes_does_not_shift_the_probabilities():
    calibration = calibrate(sample(5000, prevalence=0.85), 0.5)
    assert calibration.probabilities(np.zeros(1))[0] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("prevalence", [0.5, 0.02])
def test_verdicts_keep_their_precision_at_the_users_prevalence(prevalence):
    held_out = sample(20_000, gap=3)
    options = VerdictOptions(prevalence=prevalence)
    calibration = calibrate(held_out, 0.5).adjusted(held_out, options)
    new = sample(200_000, prevalence, gap=3, seed=1)
    p_fake = calibration.probabilities(new.scores)
    assert p_fake.mean() == pytest.approx(prevalence, rel=0.1)
    assert new.is_fake[p_fake >= calibration.fake_from].mean() > 0.85
    assert new.is_fake[p_fake <= calibration.real_up_to].mean() < min(0.12, prevalence / 2)


def test_a_higher_precision_leaves_more_uncertain():
    usual, strict = (calibrate(sample(3000), 0.5, precision) for precision in (0.9, 0.98))
    assert strict.real_up_to < usual.real_up_to < 0.5 < usual.fake_from < strict.fake_from


@pytest.mark.parametrize("gap", [0, -2])
def test_scores_no_better_than_chance_give_no_verdict(gap):
    calibration = calibrate(sample(500, gap=gap), 0.5)
    assert not calibration.beats_chance
    assert calibration.fake_from is calibration.real_up_to is None
    assert calibration.slope > 0


def test_many_copies_of_four_pictures_support_no_verdict():
    is_fake = np.repeat([True, True, False, False], 500)
    calibration = calibrate(
        HeldOut(np.where(is_fake, 4.0, -4.0), is_fake, np.full(2000, 0.002)), 0.5
    )
    assert calibration.fake_from is calibration.real_up_to is None


@pytest.mark.parametrize(
    ("fakes_of_100", "expected"),
    [
        ([95, 90, 100, 15], 0.5),
        ([2, 1, 3, 2], 0.02),
        ([0, 0, 0, 8], 0.02),
        ([100, 0, 0, 0] * 20, 0.25),
    ],
)
def test_only_a_few_events_that_disagree_give_even_odds(fakes_of_100, expected):
    is_fake = np.concatenate([np.arange(100) < fakes for fakes in fakes_of_100])
    groups = np.arange(len(is_fake)) // 100
    assert expected_prevalence(is_fake, np.ones(len(groups)), groups) == pytest.approx(expected)
