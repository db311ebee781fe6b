import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from verimodal.core.post import Post
from verimodal.evaluation.comparison import Judge, Outcome, choose_metric, differences, holm
from verimodal.evaluation.groups import Ties
from verimodal.matching.links import Links


def posts_and_links(is_fake, pictures=None):
    posts = [Post(str(n), label="fake" if fake else "real") for n, fake in enumerate(is_fake)]
    pictures = [(n,) for n in (range(len(posts)) if pictures is None else pictures)]
    return posts, Links(pictures, [(0,)] * len(posts), np.full(len(posts), -1))


def judge(is_fake, pictures=None):
    return Judge(Ties(*posts_and_links(is_fake, pictures)), np.arange(len(is_fake)), "accuracy")


def guesses(is_fake, skill, seed):
    noise = np.random.default_rng(seed).normal(size=len(is_fake))
    return 1 / (1 + np.exp(-(skill * (2 * is_fake - 1) + noise)))


IS_FAKE = np.arange(300) % 2 == 0


def test_means_and_spread_agree_with_scikit_learn():
    seeds = {seed: guesses(IS_FAKE, 0.8, seed) for seed in range(3)}
    summary = judge(IS_FAKE).summarise({"a": Outcome(seeds)}, {})[0]["a"]
    accuracies = [accuracy_score(IS_FAKE, p >= 0.5) for p in seeds.values()]
    assert summary.means["accuracy"] == pytest.approx(np.mean(accuracies))
    assert summary.spread == pytest.approx(np.std(accuracies, ddof=1))
    assert summary.by_seed[2]["auc"] == pytest.approx(roc_auc_score(IS_FAKE, seeds[2]))
    assert summary.by_seed[1]["real_f1"] == pytest.approx(f1_score(~IS_FAKE, seeds[1] < 0.5))
    assert summary.interval[0] < summary.means["accuracy"] < summary.interval[1]


def test_the_paired_test_agrees_with_a_paired_t_test_and_counts_copies_once():
    better, worse = guesses(IS_FAKE, 0.9, 0), guesses(IS_FAKE, 0.5, 1)
    expected = ttest_rel(*(1.0 * ((p >= 0.5) == IS_FAKE) for p in (better, worse))).pvalue
    assert 0.001 < expected < 0.2
    for copies in (1, 10):
        outcomes = {"worse": Outcome({0: worse.repeat(copies)})}
        outcomes["better"] = Outcome({0: better.repeat(copies)})
        repeated = judge(IS_FAKE.repeat(copies), np.arange(300).repeat(copies))
        summaries, best = repeated.summarise(outcomes, {})
        assert (best, summaries["better"].p_value) == ("better", None)
        assert 0.5 < summaries["worse"].p_value / expected < 2


def test_a_reference_is_never_best_and_a_tie_is_no_gap():
    same = Outcome({0: guesses(IS_FAKE, 0.3, 0)})
    summaries, best = judge(IS_FAKE).summarise(
        {"a": same, "b": same}, {"r": Outcome({0: 1.0 * IS_FAKE})}
    )
    assert (best, summaries["b"].p_value) == ("a", 1)


def test_few_groups_give_no_interval_and_no_test():
    outcomes = {name: Outcome({0: guesses(IS_FAKE, 1, ord(name))}) for name in "ab"}
    summaries, _ = judge(IS_FAKE, np.arange(300) % 5).summarise(outcomes, {})
    assert all(one.interval is one.p_value is None for one in summaries.values())


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_metric_suits_the_data():
    assert choose_metric(*posts_and_links(IS_FAKE)) == "accuracy"
    assert choose_metric(*posts_and_links(np.arange(300) < 6)) == "average_precision"
    assert choose_metric(*posts_and_links(IS_FAKE, np.arange(300) // 10)) == "picture_auc"


def test_differences_name_who_is_right_widest_first():
    posts, _ = posts_and_links([True, True, False, False])
    pair = {"a": [0.6, 0.9, 0.95, 0.1], "b": [0.4, 0.8, 0.05, 0.9]}
    found = differences(
        posts, np.arange(3), {k: Outcome({0: np.array(p)}) for k, p in pair.items()}
    )
    assert [(one.post.id, one.right) for one in found] == [("2", "b"), ("0", "a")]
